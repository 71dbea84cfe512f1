#pragma once

// What a device does for the classes of image_features.hpp. Those check the arguments and plan the work.

#include "features/base/basic_features.hpp"

namespace cascade {

class FilterEngine;
class HogEngine;
class SurfEngine;
struct FilterPlan;
struct HogPlan;

class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;

  virtual std::string description() const = 0;
  virtual bool isGpu() const = 0;
  /// `size` is not empty.
  virtual cv::Mat allocate(cv::Size size, int type, Memory memory) = 0;
  /// Memory that the CPU may not touch counts as `gpu`, on whichever GPU it lies.
  virtual Memory memoryOf(const cv::Mat& image) const = 0;
  /// Both have one size and type.
  virtual void copyAsync(const cv::Mat& source, const cv::Mat& target) = 0;
  virtual void wait() = 0;

  /// The engines must not outlive the queue.
  virtual std::unique_ptr<HogEngine> makeHog(const HogPlan& plan) = 0;
  virtual std::unique_ptr<SurfEngine> makeSurf(const SurfOptions& options) = 0;
  virtual std::unique_ptr<FilterEngine> makeFilter(const FilterPlan& plan) = 0;

  /// Keeps `output` if its size and type are right.
  void prepare(cv::Mat& output, cv::Size size, int type, Memory memory);
};

/// `remark` follows its description.
std::shared_ptr<DeviceQueue> makeCpuQueue(std::string remark = "");
inline BasicDevice cpuDevice() { return BasicDevice(makeCpuQueue()); }

}  // namespace cascade
