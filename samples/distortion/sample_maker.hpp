#pragma once

// Random numbers are drawn on one thread, in opencv_createsamples's order, and the pixels are made on all.

#include <filesystem>
#include <optional>

#include "samples/distortion/backdrops.hpp"
#include "samples/distortion/cutout.hpp"
#include "samples/io/output_guard.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

struct SampleRequest {
  Size window{24, 24};
  int count = 1000;
  int seed = 12345;
  DistortionParams distortion;
};

/// The objects take turns. Without `backdrops` the background is flat.
WindowSet makeDistortedSamples(const std::vector<Cutout>& objects, Backdrops* backdrops,
                               const SampleRequest& request);

/// How large pasted objects are, in windows.
struct ScaleRange {
  double least = 1;
  double most = -1;  ///< if negative, 0.7 of what the first background holds
};

/// Writes JPEG pictures with one object each, at most one for each background, and beside them `infoFile`,
/// which lists them. Returns their number. It replaces no picture, since another list may name it, and
/// after a failure it leaves none of the new ones.
size_t makeTestPictures(const std::vector<Cutout>& objects, Backdrops& backdrops,
                        const SampleRequest& request, ScaleRange scales, const OutputFile& infoFile);

}  // namespace cascade
