#pragma once

#include <optional>

#include "features/cascade/sample_tables.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

/// The slope and the curvature of each sample's loss. Positives come first, and pull up.
struct SampleLosses {
  std::vector<float> pulls;
  std::vector<float> curvatures;
  size_t positiveCount = 0;
};

struct Stump {
  Split split;
  float leaves[2] = {};        ///< left, then right
  std::vector<uint8_t> sides;  ///< of each sample: 0 or 1
};

/// The feature's best cut for all samples, with a Newton step as each leaf. Nothing if it tells none apart.
/// `smoothing` is the share of an LBP code's evidence that goes to each code that differs in one bit.
std::optional<Stump> fitStump(const SampleTables& tables, int32_t feature, const SampleLosses& losses,
                              double smoothing);

/// 0 for each sample that goes left, and otherwise 1.
std::vector<uint8_t> sidesOf(const SampleTables& tables, const Split& split);

}  // namespace cascade
