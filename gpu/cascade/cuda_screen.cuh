#pragma once

#include "gpu/cascade/cuda_engines.hpp"

namespace cascade {

/// Keeps a byte for each feature and sample, up to `budgetBytes`. The rest is evaluated anew in each survey.
std::unique_ptr<FeatureScreen> makeCudaScreen(int device, size_t budgetBytes);

}  // namespace cascade
