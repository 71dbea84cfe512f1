#pragma once

// HOG, SURF and linear filters on the CPU or a GPU. The header below documents their calls.

#include "features/base/basic_features.hpp"

struct CUstream_st;  // what a cudaStream_t points to

namespace cascade {

struct Device : BasicDevice {
  /// `name` is auto, cpu, cuda or cuda:N. `auto` takes a GPU if there is one, but keeps filters on the CPU
  /// where that is faster. For GPU memory that this library did not allocate, name the GPU.
  explicit Device(const std::string& name = "auto");
  /// The work goes to `stream`, which must outlive this and all that is made on it.
  Device(int gpu, CUstream_st* stream);
  /// For the library's own use.
  Device(BasicDevice device) : BasicDevice(std::move(device)) {}
};

struct Hog : BasicHog {
  explicit Hog(const HogModel& model = {}, const BasicDevice& device = Device()) : BasicHog(model, device) {}
};

struct Surf : BasicSurf {
  explicit Surf(const SurfOptions& options = {}, const BasicDevice& device = Device())
      : BasicSurf(options, device) {}
};

struct Filter : BasicFilter {
  explicit Filter(const cv::Mat& kernel, const FilterOptions& options = {},
                  const BasicDevice& device = Device())
      : BasicFilter(kernel, options, device) {}
  static Filter separable(const cv::Mat& kernelX, const cv::Mat& kernelY, const FilterOptions& options = {},
                          const BasicDevice& device = Device()) {
    return Filter(BasicFilter::separable(kernelX, kernelY, options, device));
  }

 private:
  explicit Filter(BasicFilter filter) : BasicFilter(std::move(filter)) {}
};

}  // namespace cascade
