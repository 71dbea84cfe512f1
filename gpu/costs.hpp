#pragma once

// The estimates by which `auto` chooses, in seconds. They were measured on an H100 with 16 Xeon cores.

#include "features/base/device_queue.hpp"

namespace cascade {

/// With what it adds to the end of the process.
inline constexpr double gpuStartSeconds = 0.4;

/// Whether HOG detection or SURF in so many pixels takes all cores longer than starting a GPU does.
bool repaysStartingGpu(double pixels);

struct CallCosts {
  double onCpu = 0;
  double onGpu = 0;

  /// With a margin for faster processors and slower buses.
  bool favoursGpu() const { return onCpu > 1.5 * onGpu; }
};

class FilterCosts {
 public:
  explicit FilterCosts(const FilterPlan& plan);

  /// The CPU's is infinite if it may not touch them all.
  CallCosts of(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results,
               const DeviceQueue& queue) const;

 private:
  double cpuTaps_;
  double gpuTaps_;
};

}  // namespace cascade
