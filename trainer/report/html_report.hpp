#pragma once

#include "trainer/checks/checks.hpp"

namespace cascade {

/// One page that loads nothing and has no script. The validation must have been made with pictures.
std::string htmlReport(const ValidationResults& validation, const CheckResults& checks);

}  // namespace cascade
