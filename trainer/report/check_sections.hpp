#pragma once

#include "trainer/checks/checks.hpp"
#include "trainer/report/sections.hpp"

namespace cascade {

Section leakageSection(const Validation& validation, const Leakage& leakage);

/// Those of the checks that concern one model.
std::vector<Section> checkSections(const Validation& validation, const CheckResults& checks, size_t model);

}  // namespace cascade
