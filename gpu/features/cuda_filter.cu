#include "features/filter/filter_engine.hpp"
#include "gpu/features/cuda_queue.cuh"
#include "gpu/features/filter_kernels.cuh"
#include "gpu/features/strip_kernel.cuh"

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

  template <class Sample, class Result, int count = 1, int span = 1>
  void launchStrips(const FilterJob& job) const {
    SmallWeights small{{}, weights_.symmetry, weights_.delta};
    std::ranges::copy(plan_.values, small.values);
    const size_t strips = divideUp<size_t>(job.result.size.width * job.result.channels, count) *
                          divideUp(job.result.size.height, stripRows);
    queue_.stream().launch(plan_.separable ? filterStrips<Sample, Result, count, span, true>
                                           : filterStrips<Sample, Result, count, span, false>,
                           divideUp<size_t>(strips, stripThreads), stripThreads, job, NearBorder(job), small);
  }

  /// Gives each thread a run of `count` samples where the alignment allows, and otherwise one sample.
  template <class Sample, int count>
  void launchWidestStrips(const FilterJob& job) const {
    const int channels = job.source.channels;
    const size_t rowBytes = job.result.size.width * channels * sizeof(Sample);
    const size_t places = reinterpret_cast<size_t>(job.source.data) |
                          reinterpret_cast<size_t>(job.result.data) | job.source.step | job.result.step |
                          rowBytes;
    using Run = SampleRun<Sample, count>;
    if (job.left != -1 || channels == 2 || rowBytes < sizeof(Run)) return launchStrips<Sample, Sample>(job);
    if (places % alignof(Run) != 0) {
      // Short runs of single bytes save loads, unless their rims are twice as long as they are.
      if constexpr (count == 8) {
        if (channels < 4) return launchWidestStrips<Sample, 4>(job);
      }
      return launchStrips<Sample, Sample>(job);
    }
    if (channels == 1) return launchStrips<Sample, Sample, count, 1>(job);
    channels == 3 ? launchStrips<Sample, Sample, count, 3>(job) : launchStrips<Sample, Sample, count, 4>(job);
  }

  void launch(const FilterJob& job) const {
    if (weights_.size == Size{3, 3} && NearBorder::servesFor(job)) {
      using enum SampleType;
      const std::pair types(job.sourceType, job.resultType);
      if (types == std::pair(u8, u8)) return launchWidestStrips<uint8_t, 8>(job);
      if (types == std::pair(u8, s16)) return launchStrips<uint8_t, int16_t>(job);
      if (types == std::pair(s16, s16)) return launchStrips<int16_t, int16_t>(job);
      if (types == std::pair(f32, f32)) return launchWidestStrips<float, 4>(job);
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
