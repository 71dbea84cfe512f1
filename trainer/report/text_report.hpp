#pragma once

#include "trainer/checks/checks.hpp"

namespace cascade {

std::string textReport(const ValidationResults& validation, const CheckResults& checks);

/// Only what the checks found, for a validation of one model.
std::string checksText(const ValidationResults& validation, const CheckResults& checks);

}  // namespace cascade
