#pragma once

// Helps users to the right flag.

#include "trainer/training/options/field.hpp"

namespace cascade {

std::string helpText(const std::string& program, const std::string& description, const Fields& fields);

/// The field that `word` names, whatever its dashes and letter case, or null.
const Field* fieldNamed(const Fields& fields, std::string_view word);
/// Empty if none is near. One with the word's own dashes comes first.
std::string nearestFlag(const Fields& fields, std::string_view word);
UsageError unknownOption(const Fields& fields, std::string_view word);

}  // namespace cascade
