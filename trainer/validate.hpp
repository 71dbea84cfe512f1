#pragma once

#include "trainer/checks/checks.hpp"
#include "trainer/model.hpp"

namespace cascade {

/// The work of the public `validate`: measures, checks, writes the files and applies the gates.
Validation validateWith(const std::vector<Model>& models, const Dataset& truth,
                        const ValidateOptions& options, Runtime& runtime);

/// Without gates.
Validation summaryOf(const ValidationResults& validation, const CheckResults& checks);

}  // namespace cascade
