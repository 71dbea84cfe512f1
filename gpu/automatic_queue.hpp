#pragma once

#include <functional>

#include "features/base/device_queue.hpp"

namespace cascade {

/// The library's `auto` device. It calls `openBest`, which gives a GPU or else the CPU, only once it has use
/// for a GPU, and runs a filter on the CPU if the transfers would cost more. The two can round a filter
/// differently, so no choice depends on a clock: every run gives the same bytes.
std::shared_ptr<DeviceQueue> makeAutomaticQueue(std::function<std::shared_ptr<DeviceQueue>()> openBest);

// The cost model by which the `auto` device decides whether HOG, SURF or a filter is faster on the CPU or on
// a GPU. All times are estimates in seconds, from measurements on an H100 with 16 Xeon cores.

/// The time to start CUDA on a GPU, including the time that it adds to the exit of the process.
inline constexpr double gpuStartSeconds = 0.4;

/// Whether HOG detection or SURF on this many pixels would take the CPU's cores longer than starting a GPU.
bool repaysStartingGpu(double pixels);

/// The estimated time of one call on each device.
struct CallCosts {
  double onCpu = 0;
  double onGpu = 0;

  /// The GPU must win by a margin, since other machines have faster processors or slower buses.
  bool favoursGpu() const { return onCpu > 1.5 * onGpu; }
};

/// Estimates a filter's time from its taps (multiply-adds for each value of an image) and the bytes to
/// transfer.
class FilterCosts {
 public:
  explicit FilterCosts(const FilterPlan& plan);

  /// Estimates one call that filters `images` into `results`; `queue` knows where they lie. The CPU's time is
  /// infinite if any image is in GPU memory.
  CallCosts of(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results,
               const DeviceQueue& queue) const;

 private:
  double cpuTaps_;
  double gpuTaps_;
};

}  // namespace cascade
