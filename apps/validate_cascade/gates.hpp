#pragma once

#include "trainer/validation/validation.hpp"

namespace cascade {

struct Gates {
  std::optional<double> leastRecall;
  std::optional<double> mostFalsePerImage;
  bool lastIsBaseline = false;  ///< that model is not gated itself
};

/// A sentence for each gate that a model fails.
std::vector<std::string> failedGates(const ValidationResults& validation, const Gates& gates);

}  // namespace cascade
