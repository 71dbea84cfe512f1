#include "gpu/costs.hpp"

#include <algorithm>
#include <limits>

#include "features/base/processor.hpp"
#include "features/filter/filter_engine.hpp"

namespace cascade {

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
  // Each image has one core.
  if (images.size() > 1) costs.onCpu = std::max(longest, costs.onCpu / static_cast<double>(allowedThreads()));
  return costs;
}

}  // namespace cascade
