#pragma once

#include "trainer/validation/validation.hpp"

namespace cascade {

/// docs/validate-cascade.md lists the keys, which scripts rely on.
std::string jsonReport(const Validation& validation);

}  // namespace cascade
