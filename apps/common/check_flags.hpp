#pragma once

#include "apps/common/option_table.hpp"
#include "trainer/training/options/check_options.hpp"

namespace cascade {

/// The checks that validate-cascade and train-cascade share.
inline void declareChecks(OptionTable& table, CheckOptions& checks) {
  table.addSwitch("--robustness", checks.robustness, "Also measure on blurred and sharpened images");
  table.addSwitch("--hog", checks.hog,
                  "Ask HOG, trained from --positives and --negatives, for a second opinion");
  table.addPath("--hog-model", "FILE", checks.hogModel, "Ask this saved HOG detector instead");
  table.addOutput("--save-hog", "FILE", checks.savedHog,
                  "Save the HOG detector, for cv::HOGDescriptor and detect-objects");
  table.addPaths("--leakage", checks.leakage, "Training images, of which no test image should be a copy");
}

/// Once they are parsed.
inline void settleChecks(CheckOptions& checks, DeviceChoice device) {
  checks.hog = checks.hog || !checks.hogModel.empty() || !checks.savedHog.empty();
  checks.openDevice = [device] { return openDevice(device); };
}

}  // namespace cascade
