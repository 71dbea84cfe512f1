#pragma once

#include "features/cascade/sample_tables.hpp"
#include "trainer/boosting/node_samples.hpp"

namespace cascade {

struct ExactSplit {
  Split split;
  float quality = 0;  ///< 0 when the feature cannot split the node
  /// Haar: the greatest value on the left. Between adjacent floats the threshold can round past it.
  float lastLeft = 0;
};

/// One feature's best split, with sums in f64 and in opencv_traincascade's order. Safe on several threads.
ExactSplit exactSplit(const SampleTables& tables, const NodeSamples& node, int32_t feature);

}  // namespace cascade
