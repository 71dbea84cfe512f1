#pragma once

#include "trainer/training/options/check_options.hpp"
#include "trainer/validation/validation.hpp"

namespace cascade {

/// What every check works on.
struct CheckContext {
  const ValidationResults& validation;
  const ValidationSet& set;
  std::vector<std::unique_ptr<WindowDetector>> detectors;  ///< one for each model
  DeviceOpener openDevice;
  std::stop_token stop;
  size_t sampleBytes = SIZE_MAX;  ///< of the host's memory, for what a check keeps of many pictures

  Size windowOf(size_t model) const { return validation.models[model].model.cascade.view().window; }

  std::vector<WindowGroup> detect(size_t model, ImageView image, int minNeighbours) const {
    return detectObjects(*detectors[model], image, windowOf(model), validation.options.pyramid,
                         minNeighbours);
  }
};

}  // namespace cascade
