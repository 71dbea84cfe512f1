#pragma once

// Fast transfers between host and GPU. CUDA copies pageable memory on one thread, one call at a time. Large
// or many images go faster through two pinned buffers: all cores fill one while the GPU reads the other.

#include <array>

#include "gpu/runtime/cuda_support.cuh"
#include "gpu/runtime/image_copy.hpp"

namespace cascade {

/// Images in the pinned buffers and in GPU scratch memory share this alignment, so one copy can move several.
inline constexpr size_t copyAlignment = 256;

void copyDirectlyAsync(const ImageCopy& copy, const CudaStream& stream);

class StagedCopier {
 public:
  explicit StagedCopier(const CudaStream& stream) : stream_(stream) {}
  StagedCopier(const StagedCopier&) = delete;
  StagedCopier& operator=(const StagedCopier&) = delete;
  ~StagedCopier();

  /// From pageable memory to the GPU. Neighbours in `scratch` travel as one, with the padding between them.
  void uploadAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch);
  /// From the GPU to pageable memory, likewise.
  void downloadAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch);

 private:
  struct Buffer {
    std::unique_ptr<uint8_t, decltype(&cudaFreeHost)> bytes{nullptr, cudaFreeHost};
    std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> used{nullptr, cudaEventDestroy};
    std::vector<ImageCopy> inward;   ///< of rows, into the buffer
    std::vector<ImageCopy> outward;  ///< and on from there

    void forget() {
      inward.clear();
      outward.clear();
    }
  };

  /// Allocates the buffers. If the copies are few and small, makes them directly instead and returns false.
  bool prepareFor(std::span<const ImageCopy> copies);
  /// Plans as many rows at a time as a buffer holds, and calls `send` with that buffer and the other one.
  template <class Send>
  void forEachLoad(std::span<const ImageCopy> copies, const Send& send);
  void transferAsync(std::span<const ImageCopy> copies, cv::Mat ImageCopy::* onGpu,
                     std::span<const uint8_t> scratch) const;

  const CudaStream& stream_;
  std::array<Buffer, 2> buffers_;
};

}  // namespace cascade
