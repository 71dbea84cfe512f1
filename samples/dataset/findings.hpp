#pragma once

// Flaws in the input that do not stop the work.

#include <cstdint>
#include <string>
#include <vector>

#include "features/base/log.hpp"

namespace cascade {

enum class Flaw : uint8_t {
  unreadable,
  smallerThanWindow,
  cutShort,
  unlabelled,
  unlisted,
  emptyBox,
  outsideBox,
  clippedBox,
  wrongShape,
  enlarged,
  flat,
  duplicate,
};

struct Finding {
  Flaw flaw = Flaw::unreadable;
  std::string where;
};

using Findings = std::vector<Finding>;

/// One line for each kind of flaw, with its count and the first `shown` places.
std::vector<std::string> summarise(const Findings& findings, size_t shown = 3,
                                   const std::string& separator = "; ");

/// The files that are unreadable or cut short, with the cause of each.
std::vector<std::string> unreadableIn(const Findings& findings);

void warnOf(const Findings& findings, const Log& log);

/// Throws an Error that says `what`, followed by the findings that may explain it.
[[noreturn]] void failWith(const std::string& what, const Findings& findings);

}  // namespace cascade
