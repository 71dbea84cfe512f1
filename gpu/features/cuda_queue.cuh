#pragma once

#include <opencv2/core/mat.hpp>

#include "gpu/features/make_cuda_queue.hpp"
#include "gpu/runtime/staged_copier.cuh"

namespace cascade {

/// Runs HOG, SURF and filters on one CUDA stream. GPU memory comes from a stream-ordered pool, so neither
/// allocating nor freeing waits for the GPU.
class CudaQueue final : public DeviceQueue, public std::enable_shared_from_this<CudaQueue> {
 public:
  CudaQueue(int device, std::optional<cudaStream_t> stream);
  ~CudaQueue() override;

  std::string description() const override;
  bool isGpu() const override { return true; }
  cv::Mat allocate(cv::Size size, int type, Memory memory) override;
  Memory memoryOf(const cv::Mat& image) const override;
  void copyAsync(const cv::Mat& source, const cv::Mat& target) override;
  void wait() override;

  std::unique_ptr<HogEngine> makeHog(const HogPlan& plan) override;
  std::unique_ptr<SurfEngine> makeSurf(const SurfOptions& options) override;
  std::unique_ptr<FilterEngine> makeFilter(const FilterPlan& plan) override;

  /// The stream to queue work on. Asking for it marks the queue as busy.
  const CudaStream& stream() {
    mayBeBusy_ = true;
    return stream_;
  }
  /// Whether the image lies in this GPU's memory.
  bool holds(const cv::Mat& image) const;
  std::shared_ptr<void> allocateBytes(size_t count, Memory memory);
  void copyBytesAsync(const void* source, size_t count, void* target);
  /// Queues the copies in any order. `scratch` is as for StagedCopier.
  void copyAllAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch = {});

  template <class T>
  std::shared_ptr<const T> uploadAsync(std::span<const T> items) {
    const std::shared_ptr<void> copy = allocateBytes(items.size_bytes(), Memory::gpu);
    copyBytesAsync(items.data(), items.size_bytes(), copy.get());
    return std::static_pointer_cast<const T>(copy);
  }

 private:
  int device_;
  CudaStream stream_;
  bool isCallersStream_;
  bool mayBeBusy_ = false;
  cudaMemPool_t pool_ = nullptr;
  StagedCopier stage_{stream_};
};

/// An arena of GPU memory for the work of one call. Once it has seen the largest call, it allocates no more.
class Scratch {
 public:
  explicit Scratch(CudaQueue& queue) : queue_(queue) {}

  /// What was taken before may be given out again, to work that is queued later.
  void reset();

  template <class T>
  T* take(size_t count) {
    return static_cast<T*>(takeBytes(count * sizeof(T)));
  }
  cv::Mat takeImage(cv::Size size, int type);

  /// `items` may change as soon as this returns: CUDA stages pageable memory before it does.
  template <class T>
  T* uploadAsync(const std::vector<T>& items) {
    T* copy = take<T>(items.size());
    queue_.copyBytesAsync(items.data(), items.size() * sizeof(T), copy);
    return copy;
  }

  /// Replaces each image that does not lie on the GPU with a copy there.
  void moveToGpuAsync(std::span<cv::Mat> images);
  /// Copies results out of images that were taken from this arena.
  void deliverAsync(std::span<const ImageCopy> copies) const { queue_.copyAllAsync(copies, mainBytes()); }

  size_t bytesTaken() const { return taken_; }

 private:
  void* takeBytes(size_t count);
  std::span<const uint8_t> mainBytes() const { return {static_cast<uint8_t*>(main_.get()), capacity_}; }

  CudaQueue& queue_;
  std::shared_ptr<void> main_;
  size_t capacity_ = 0;
  size_t taken_ = 0;
  std::vector<std::shared_ptr<void>> overflow_;
};

std::unique_ptr<HogEngine> makeCudaHog(CudaQueue& queue, const HogPlan& plan);
std::unique_ptr<SurfEngine> makeCudaSurf(CudaQueue& queue, const SurfOptions& options);
std::unique_ptr<FilterEngine> makeCudaFilter(CudaQueue& queue, const FilterPlan& plan);

}  // namespace cascade
