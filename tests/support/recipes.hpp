#pragma once

#include <fmt/format.h>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

/// Small drawn faces, and a recipe that is cut down to take about a second.
struct RecipeWorkspace : Workspace {
  RecipeWorkspace() : Workspace({12, 12}, 300, std::vector(20, Size{260, 120})) {}

  static constexpr const char* cutDown =
      "-numPos 600 -numNeg 600 --mine 4 -maxWeakCount 60 --stage-features 600 --stump-features 256 "
      "--stump-samples 500 --device cpu";

  ProcessResult cook(const std::string& data, const std::string& flags) const {
    return runIn(path(), fmt::format("train-cascade --positives positives.vec --negatives bg -data {} {}",
                                     data, overriding(cutDown, flags)));
  }

  /// Requires success, and returns cascade.xml.
  std::string cooked(const std::string& data, const std::string& flags) const {
    const ProcessResult result = cook(data, flags);
    CAPTURE(flags, result.errors);
    REQUIRE(result.exitCode == 0);
    return readFile(path() / data / "cascade.xml");
  }
};

}  // namespace cascade::test
