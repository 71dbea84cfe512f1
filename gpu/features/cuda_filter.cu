#include "features/filter/filter_engine.hpp"
#include "gpu/features/byte_strip_kernel.cuh"
#include "gpu/features/cuda_queue.cuh"
#include "gpu/features/filter_kernels.cuh"

namespace cascade {
namespace {

class CudaFilter final : public FilterEngine {
 public:
  CudaFilter(CudaQueue& queue, const FilterPlan& plan)
      : queue_(queue),
        plan_(plan),
        values_(queue.uploadAsync<float>(plan.values)),
        weights_(plan.weights(values_.get())) {}

  void applyAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results) override {
    for (size_t i = 0; i < images.size(); ++i) {
      scratch_.reset();
      auto [source, corner] = plan_.sourceOf(images[i]);
      scratch_.moveToGpuAsync({&source, 1});
      const cv::Mat& result = results[i];
      const bool isDirect = kernelMayWrite(result) && !sharesMemory(source, result);
      const cv::Mat target = isDirect ? result : scratch_.takeImage(result.size(), result.type());
      launch(plan_.jobOf(source, corner, target));
      if (!isDirect) queue_.copyAsync(target, result);
    }
  }

 private:
  /// A kernel's stores to pinned memory are slower than a copy, but save the time a copy takes to start.
  bool kernelMayWrite(const cv::Mat& result) const {
    constexpr size_t mostSamplesAcrossBus = 1 << 19;
    return queue_.holds(result) || (result.total() * result.channels() <= mostSamplesAcrossBus &&
                                    queue_.memoryOf(result) == Memory::pinned);
  }

  SmallWeights smallWeights() const {
    SmallWeights small{{}, weights_.symmetry, weights_.delta};
    std::ranges::copy(plan_.values, small.values);
    return small;
  }

  template <class Sample, class Result, int count = 1, int span = 1>
  void launchStrips(const FilterJob& job) const {
    const size_t strips = static_cast<size_t>(job.result.size.width * job.result.channels / count) *
                          divideUp(job.result.size.height, stripRows);
    queue_.stream().launch(plan_.separable ? filterStrips<Sample, Result, count, span, true>
                                           : filterStrips<Sample, Result, count, span, false>,
                           divideUp<size_t>(strips, stripThreads), stripThreads, job, NearBorder(job),
                           smallWeights());
  }

  /// Gives each thread a run of four samples where the alignment allows, and otherwise one sample.
  void launchFloatStrips(const FilterJob& job) const {
    constexpr int count = 4;
    const int channels = job.source.channels;
    const size_t places = reinterpret_cast<size_t>(job.source.data) |
                          reinterpret_cast<size_t>(job.result.data) | job.source.step | job.result.step |
                          job.result.size.width * channels * sizeof(float);
    if (job.left != -1 || channels == 2 || places % sizeof(SampleRun<float, count>) != 0)
      return launchStrips<float, float>(job);
    if (channels == 1) return launchStrips<float, float, count, 1>(job);
    channels == 3 ? launchStrips<float, float, count, 3>(job) : launchStrips<float, float, count, 4>(job);
  }

  template <int channels = 1>
  void launchByteStrips(const FilterJob& job) const {
    if constexpr (channels < 4) {
      if (job.source.channels > channels) return launchByteStrips<channels + 1>(job);
    }
    const ByteStrips strips(job);
    if (strips.blocks == 0) return launchStrips<uint8_t, uint8_t>(job);
    const auto kernel = strips.aligned ? (plan_.separable ? filterByteStrips<channels, true, true>
                                                          : filterByteStrips<channels, true, false>)
                                       : (plan_.separable ? filterByteStrips<channels, false, true>
                                                          : filterByteStrips<channels, false, false>);
    queue_.stream().launch(kernel, strips.blocks, stripThreads, job, NearBorder(job), smallWeights(), strips);
  }

  void launch(const FilterJob& job) const {
    if (weights_.size == Size{3, 3} && NearBorder::servesFor(job)) {
      using enum SampleType;
      const std::pair types(job.sourceType, job.resultType);
      if (types == std::pair(u8, u8)) return launchByteStrips(job);
      if (types == std::pair(u8, s16)) return launchStrips<uint8_t, int16_t>(job);
      if (types == std::pair(s16, s16)) return launchStrips<int16_t, int16_t>(job);
      if (types == std::pair(f32, f32)) return launchFloatStrips(job);
    }
    const int columns = job.result.size.width * job.result.channels;
    const int rows = job.result.size.height;
    constexpr size_t sharedBytesOfAnyGpu = 48 << 10;
    for (const int height : {32, 16, 8}) {
      const FilterTile tile(height, weights_.size, job.source.channels);
      const size_t bytes = tile.sharedBytes(plan_.separable);
      if (bytes > sharedBytesOfAnyGpu) continue;
      return queue_.stream().launchWithSharedMemory(
          filterTiles, dim3(divideUp(columns, filterTileWidth), divideUp(rows, height)), filterThreads, bytes,
          job, weights_, tile);
    }
    queue_.stream().launch(filterSamples, dim3(divideUp(columns, filterThreads), rows), filterThreads, job,
                           weights_);
  }

  CudaQueue& queue_;
  const FilterPlan& plan_;
  std::shared_ptr<const float> values_;
  FilterWeights weights_;
  Scratch scratch_{queue_};
};

}  // namespace

std::unique_ptr<FilterEngine> makeCudaFilter(CudaQueue& queue, const FilterPlan& plan) {
  return std::make_unique<CudaFilter>(queue, plan);
}

}  // namespace cascade
