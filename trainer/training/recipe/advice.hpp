#pragma once

#include "trainer/training/recipe/evidence.hpp"

namespace cascade {

/// What would help the model most, and what next if that matters too. Each cause is weighed by the share of
/// the held-out average precision that it loses.
std::vector<Advice> adviceFor(const Evidence& evidence, bool firesEverywhere);

}  // namespace cascade
