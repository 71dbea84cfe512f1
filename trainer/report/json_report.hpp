#pragma once

#include "trainer/checks/checks.hpp"

namespace cascade {

/// docs/validate-cascade.md lists the keys, which scripts rely on.
std::string jsonReport(const ValidationResults& validation, const CheckResults& checks);

}  // namespace cascade
