#pragma once

#include <memory>

#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// Keeps a byte for each feature and sample, up to `budgetBytes`. The rest is evaluated anew in each survey.
std::unique_ptr<FeatureScreen> makeCpuScreen(size_t budgetBytes);

}  // namespace cascade
