#pragma once

// The benchmarks besides that of training. Each prints Markdown tables, and throws if a result differs from
// OpenCV's.

#include "gpu/device.hpp"
#include "gpu/interface/image_features.hpp"

namespace cascade {

/// The milliseconds that we and OpenCV take for the first frame of `picture`, in grey at 1920×1080.
void benchDetection(const std::vector<std::filesystem::path>& models, const std::string& picture,
                    const Context& context);

/// The milliseconds that each model takes for some of `pictures`, at 640×480 and in their own colours.
void benchFrames(const std::vector<std::filesystem::path>& models, const std::string& pictures,
                 const Context& context);

/// How fast each model scans every position on every level of the backgrounds' pyramids.
void benchScan(const std::vector<std::filesystem::path>& models, const std::string& backgroundList,
               const Context& context, int runs);

/// The Daimler detector on the first frame of `picture`, at 1024×414.
void benchHog(const std::string& picture, const Device& device);

/// On the listed images, at 800×600. OpenCV's packages have no SURF, so our own on the CPU stands beside it.
void benchSurf(const std::string& list, const Device& device);

void benchFilters(const Device& device, const Device& automatic);

struct SuiteOptions {
  std::filesystem::path folder;  ///< each folder in it with a train.dat and a test.dat is a set
  std::vector<std::string> recipes;
  int seeds = 1;
  int pictureStep = 1;  ///< every so many of a set's training pictures are used
  std::vector<std::string> trainerFlags;
};

/// Trains on every set with train-cascade, and scores the model with validate-cascade.
void benchSuite(const SuiteOptions& options, const Context& context);

}  // namespace cascade
