#pragma once

// OpenCV 3.4.7 changed the middle weight of upright three-band Haar features from 3 to 2. Stage files hold
// only feature numbers, so they do not say which they mean. Each function gives nothing where it cannot tell.

#include "samples/windows/window_set.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

bool usesThreeBands(const Cascade& cascade);

/// From a cascade.xml that starts with the same stages.
std::optional<int> weightInModel(const Cascade& cascade, const FinishedModel& model);

/// A stage's threshold is the score of one of its positives, and most of them pass. That holds under the
/// right weight, and soon fails under the other. If it does not, the splits tell: the wrong weight moves a
/// feature's values away from its threshold.
std::optional<int> weightFromPositives(const Cascade& cascade, const WindowSet& positives);

/// With weight 3 a feature sums to zero, and about half of the thresholds are above it. With weight 2 it
/// takes away a band's brightness, and nearly all are below.
std::optional<int> weightFromThresholds(const Cascade& cascade);

}  // namespace cascade
