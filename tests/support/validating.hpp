#pragma once

#include <nlohmann/json.hpp>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

/// A scratch folder in which validate-cascade runs.
struct Validating : Inputs {
  ProcessResult run(const std::string& flags) const {
    return runIn(path(), "validate-cascade --device cpu " + flags);
  }

  /// The models in its JSON. It must succeed.
  nlohmann::json models(const std::string& flags) const {
    const ProcessResult result = run("--json figures.out " + flags);
    CAPTURE(flags, result.errors);
    REQUIRE(result.exitCode == 0);
    return nlohmann::json::parse(readFile(*this / "figures.out")).at("models");
  }

  /// What it says when it refuses.
  std::string refusal(const std::string& flags) const {
    const ProcessResult result = run(flags);
    CAPTURE(flags, result.errors);
    CHECK((result.exitCode == 1 || result.exitCode == 2));
    return result.errors;
  }
};

}  // namespace cascade::test
