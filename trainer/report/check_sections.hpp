#pragma once

#include "trainer/checks/checks.hpp"
#include "trainer/report/sections.hpp"

namespace cascade {

Section leakageSection(const ValidationResults& validation, const Leakage& leakage);

/// Those of the checks that concern one model.
std::vector<Section> checkSections(const ValidationResults& validation, const CheckResults& checks,
                                   size_t model);

}  // namespace cascade
