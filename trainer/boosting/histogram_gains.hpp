#pragma once

#include <cstdint>
#include <span>

#include "trainer/boosting/code_rows.hpp"
#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// Writes the gains of those of a group's features whose bit is set in `wanted`, and maybe of others.
void groupGains(FeatureType type, const uint8_t* group, uint64_t wanted, const ScreenWeights& weights,
                GainRange* gains);

}  // namespace cascade
