#include "features/filter/filter_engine.hpp"
#include "gpu/cuda_queue.cuh"
#include "gpu/filter_kernels.cuh"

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
      const auto [around, corner] = plan_.sourceOf(images[i]);
      const cv::Mat source = scratch_.uploadAsync(around);
      const cv::Mat& result = results[i];
      const bool isDirect = queue_.holds(result) && !sharesMemory(source, result);
      const cv::Mat target = isDirect ? result : scratch_.takeImage(result.size(), result.type());
      launch(plan_.jobOf(source, corner, target));
      queue_.copyAsync(target, result);
    }
  }

 private:
  template <class Sample>
  bool launchStrips(const FilterJob& job) const {
    using Run = SampleRun<Sample>;
    const int channels = job.source.channels;
    const size_t rowBytes = job.result.size.width * channels * sizeof(Sample);
    const size_t places = reinterpret_cast<size_t>(job.source.data) |
                          reinterpret_cast<size_t>(job.result.data) | job.source.step | job.result.step |
                          rowBytes;
    if (places % sizeof(Run) != 0 || channels == 2) return false;
    const auto kernelFor = [&]<bool separable>() {
      return channels == 1
                 ? filterStrips<Sample, 1, separable>
                 : (channels == 3 ? filterStrips<Sample, 3, separable> : filterStrips<Sample, 4, separable>);
    };
    SmallWeights small{{}, weights_.symmetry, weights_.delta};
    std::ranges::copy(plan_.values, small.values);
    const size_t strips = rowBytes / sizeof(Run) * divideUp(job.result.size.height, stripRows);
    queue_.stream().launch(
        plan_.separable ? kernelFor.template operator()<true>() : kernelFor.template operator()<false>(),
        divideUp<size_t>(strips, filterThreads), filterThreads, job, small);
    return true;
  }

  void launch(const FilterJob& job) const {
    if (weights_.size == Size{3, 3} && job.left == -1 && job.sourceType == job.resultType) {
      if (job.sourceType == SampleType::u8 && launchStrips<uint8_t>(job)) return;
      if (job.sourceType == SampleType::f32 && launchStrips<float>(job)) return;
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
