#pragma once

// CUDA copies pageable memory on one thread, and one call at a time. Large or many images go faster through
// pinned buffers of our own, which all cores fill while the GPU reads the one before.

#include <array>

#include "gpu/runtime/cuda_support.cuh"
#include "gpu/runtime/image_copy.hpp"

namespace cascade {

/// Staged images start at multiples of this, as those in scratch memory do, so neighbours stay neighbours.
inline constexpr size_t copyAlignment = 256;

void copyDirectlyAsync(const ImageCopy& copy, const CudaStream& stream);

class CopyStage {
 public:
  explicit CopyStage(const CudaStream& stream) : stream_(stream) {}
  CopyStage(const CopyStage&) = delete;
  CopyStage& operator=(const CopyStage&) = delete;
  ~CopyStage();

  /// From pageable memory to the GPU. Neighbours in `scratch` travel as one, with the padding between them.
  void uploadAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch);
  /// And back.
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

  /// False if the copies are so few and small that it has made them directly.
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
