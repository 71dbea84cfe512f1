#pragma once

#include "trainer/boosting/coarse_weights.hpp"

namespace cascade {

/// Upper bounds on the gains of a group's Haar features, from their classes. They take a fraction of the
/// time of histograms, since vectors do all the work.
void coarseBounds(const uint8_t* group, const CoarseSurvey& survey, float* bounds);

}  // namespace cascade
