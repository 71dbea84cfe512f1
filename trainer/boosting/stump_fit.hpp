#pragma once

#include "features/cascade/sample_tables.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

/// Each sample's loss gradient, as a magnitude (its pull), and second derivative. Positives come first.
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

/// Fits a decision stump on one feature to all samples, with a Newton step as each leaf. Returns nothing if
/// no cut helps. `smoothing` is the share of an LBP code's weight that goes to each code one bit away.
std::optional<Stump> fitStump(const SampleTables& tables, int32_t feature, const SampleLosses& losses,
                              double smoothing);

/// 0 for each sample that goes left, and otherwise 1.
std::vector<uint8_t> sidesOf(const SampleTables& tables, const Split& split);

}  // namespace cascade
