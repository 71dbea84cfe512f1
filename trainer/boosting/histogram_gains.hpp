#pragma once

#include <cstdint>
#include <span>

#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// The CPU keeps codes in groups, as [sample block][feature of the group][sample of the block]. A block's
/// codes are then written by vector stores, and a sample's codes are read at fixed distances.
inline constexpr int featuresPerGroup = 8;

/// Where in a group the first feature's code of `sample` is.
inline uint32_t codeOffset(uint32_t sample) {
  constexpr uint32_t blockSize = SampleTables::blockSize;
  return sample / blockSize * blockSize * featuresPerGroup + sample % blockSize;
}

/// Writes the gains of a group's features. In `weights`, each sample must be replaced by its codeOffset.
void groupGains(FeatureType type, const uint8_t* group, const ScreenWeights& weights, GainRange* gains);

}  // namespace cascade
