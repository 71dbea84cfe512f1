#include "gpu/automatic_queue.hpp"

#include <algorithm>
#include <limits>

#include "features/base/processor.hpp"
#include "features/filter/filter_engine.hpp"
#include "features/hog/hog_engine.hpp"
#include "features/surf/surf_engine.hpp"

namespace cascade {
namespace {

class AutomaticQueue final : public DeviceQueue {
 public:
  explicit AutomaticQueue(std::function<std::shared_ptr<DeviceQueue>()> openBest)
      : openBest_(std::move(openBest)) {}

  std::string description() const override { return best().description(); }
  bool isGpu() const override { return best().isGpu(); }

  cv::Mat allocate(cv::Size size, int type, Memory memory) override {
    return (memory == Memory::host ? *cpu_ : best()).allocate(size, type, memory);
  }

  Memory memoryOf(const cv::Mat& image) const override {
    const cv::UMatData* owner = image.u;
    // An image from another Device has a context. Asking CUDA would take a tenth as long as a small filter.
    if (owner != nullptr && owner->allocatorContext) return best().memoryOf(image);
    const bool isOpenCvs = owner != nullptr && owner->currAllocator == cv::Mat::getStdAllocator();
    return isOpenCvs || !best_ ? Memory::host : best_->memoryOf(image);
  }

  void copyAsync(const cv::Mat& source, const cv::Mat& target) override {
    if (memoryOf(source) != Memory::host || memoryOf(target) != Memory::host)
      return best().copyAsync(source, target);
    wait();
    cpu_->copyAsync(source, target);
  }

  void wait() override {
    if (best_) best_->wait();
  }

  std::unique_ptr<HogEngine> makeHog(const HogPlan& plan) override { return best().makeHog(plan); }
  std::unique_ptr<SurfEngine> makeSurf(const SurfOptions& options) override {
    return best().makeSurf(options);
  }
  std::unique_ptr<FilterEngine> makeFilter(const FilterPlan& plan) override {
    return std::make_unique<ChoosingFilter>(*this, plan);
  }

 private:
  class ChoosingFilter final : public FilterEngine {
   public:
    ChoosingFilter(AutomaticQueue& queue, const FilterPlan& plan)
        : queue_(queue), plan_(plan), costs_(plan), onCpu_(queue.cpu_->makeFilter(plan)) {}

    void applyAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results) override {
      if (!queue_.takesGpuFor(costs_.of(images, results, queue_))) {
        queue_.wait();  // the GPU may still be writing these
        return onCpu_->applyAsync(images, results);
      }
      if (!onGpu_) onGpu_ = queue_.best().makeFilter(plan_);
      onGpu_->applyAsync(images, results);
    }

   private:
    AutomaticQueue& queue_;
    const FilterPlan& plan_;
    FilterCosts costs_;
    std::unique_ptr<FilterEngine> onCpu_;
    std::unique_ptr<FilterEngine> onGpu_;
  };

  DeviceQueue& best() const {
    if (!best_) best_ = openBest_();
    return *best_;
  }

  /// Filters start the GPU only once starting it adds less than a tenth to the CPU time that they have taken.
  bool takesGpuFor(CallCosts costs) {
    if (!costs.favoursGpu()) return false;
    if (!best_) forgone_ += costs.onCpu;
    return (best_ || forgone_ > 10 * gpuStartSeconds) && best().isGpu();
  }

  std::function<std::shared_ptr<DeviceQueue>()> openBest_;
  std::shared_ptr<DeviceQueue> cpu_ = makeCpuQueue();
  mutable std::shared_ptr<DeviceQueue> best_;
  double forgone_ = 0;  ///< seconds on the CPU, of calls that the GPU would have won
};

}  // namespace

bool repaysStartingGpu(double pixels) {
  constexpr double secondsPerPixel = 250e-9;
  return pixels * secondsPerPixel / static_cast<double>(allowedThreads()) > gpuStartSeconds;
}

FilterCosts::FilterCosts(const FilterPlan& plan)
    : cpuTaps_(static_cast<double>(plan.values.size())), gpuTaps_(cpuTaps_) {
  // OpenCV skips zeros, halves a symmetric pass, and takes an FFT for large kernels.
  constexpr double tapsOfAnFft = 120;
  const auto used = std::ranges::count_if(plan.values, [](float value) { return value != 0; });
  cpuTaps_ = plan.separable ? cpuTaps_ / 2 : std::min(static_cast<double>(used), tapsOfAnFft);
}

CallCosts FilterCosts::of(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results,
                          const DeviceQueue& queue) const {
  constexpr double roundTrip = 20e-6;
  constexpr double gpuTap = 0.5e-12;
  CallCosts costs;
  double longest = 0;
  for (size_t i = 0; i < images.size(); ++i) {
    const double samples = 1.0 * images[i].rows * images[i].cols * images[i].channels();
    const double onCpu = samples * cpuTaps_ * (images[i].depth() == CV_32F ? 0.08e-9 : 0.15e-9);
    longest = std::max(longest, onCpu);
    costs.onCpu += onCpu;
    costs.onGpu += roundTrip + samples * gpuTaps_ * gpuTap;
    for (const cv::Mat* image : {&images[i], &results[i]}) {
      const Memory memory = queue.memoryOf(*image);
      if (memory == Memory::gpu) return {std::numeric_limits<double>::infinity(), 0};
      costs.onGpu +=
          samples * static_cast<double>(image->elemSize1()) * (memory == Memory::pinned ? 0.025e-9 : 0.12e-9);
    }
  }
  // The CPU filters the images in parallel, each on one core.
  if (images.size() > 1) costs.onCpu = std::max(longest, costs.onCpu / static_cast<double>(allowedThreads()));
  return costs;
}

std::shared_ptr<DeviceQueue> makeAutomaticQueue(std::function<std::shared_ptr<DeviceQueue>()> openBest) {
  return std::make_shared<AutomaticQueue>(std::move(openBest));
}

}  // namespace cascade
