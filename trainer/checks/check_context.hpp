#pragma once

#include <algorithm>

#include "features/base/processor.hpp"
#include "trainer/validation/validation.hpp"

namespace cascade {

/// Divides memory between what the checks keep of many pictures, and the pictures that they work on at once.
struct CheckBudget {
  /// `gpuBytes` is 0 without a GPU.
  CheckBudget(size_t hostBytes, size_t gpuBytes, size_t largestImagePixels) : sampleBytes(hostBytes / 2) {
    // About twice what validation takes on the host, and HOG on the GPU. They are the largest users.
    constexpr size_t hostBytesPerPixel = 40;
    constexpr size_t gpuBytesPerPixel = 160;
    // The sheets that HOG is trained on have about this many.
    const size_t pixels = std::max<size_t>(largestImagePixels, 1 << 19);
    // Detectors have the other half.
    const size_t onGpu = gpuBytes / 2 / (gpuBytesPerPixel * pixels);
    fitsDevice = gpuBytes == 0 || onGpu > 0;
    const size_t fitting =
        std::min(hostBytes / 2 / (hostBytesPerPixel * pixels), onGpu > 0 ? onGpu : SIZE_MAX);
    workers = static_cast<int>(std::clamp<size_t>(fitting, 1, allowedThreads()));
  }

  size_t sampleBytes;
  bool fitsDevice;  ///< or else they run on the CPU
  int workers;
};

/// What every check works on.
struct CheckContext {
  const ValidationResults& validation;
  const ValidationSet& set;
  Runtime& runtime;
  size_t sampleBytes = SIZE_MAX;  ///< of the host's memory, for what a check keeps of many pictures
  std::vector<std::unique_ptr<ObjectDetector>> detectors = {};  ///< one for each model, and null for results

  const Contender& contenderOf(size_t model) const { return validation.models[model].contender; }
  Size windowOf(size_t model) const { return contenderOf(model).model->window; }
};

}  // namespace cascade
