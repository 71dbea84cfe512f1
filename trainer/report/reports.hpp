#pragma once

// A validation and its checks, for the terminal, for scripts and for a browser.

#include "trainer/checks/checks.hpp"

namespace cascade {

std::string textReport(const ValidationResults& validation, const CheckResults& checks);

/// Only what the checks found, for a validation of one model.
std::string checksText(const ValidationResults& validation, const CheckResults& checks);

/// docs/validate-cascade.md lists the keys, which scripts rely on.
std::string jsonReport(const ValidationResults& validation, const CheckResults& checks);

/// One page that loads nothing and has no script. The validation must have been made with pictures.
std::string htmlReport(const ValidationResults& validation, const CheckResults& checks);

}  // namespace cascade
