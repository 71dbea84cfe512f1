#pragma once

#include <set>
#include <string>
#include <vector>

#include "apps/common/program.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {

using Warnings = std::vector<std::string>;

/// What parsing a command line gives besides the options' values.
struct ParsedWords {
  std::string reply;  ///< to `--help` or `--version`; if set, there is nothing else to do
  Warnings warnings;
  std::set<std::string> given;  ///< spelt rightly; all flags but the switches that only set a bool
  LogOptions log;
  std::shared_ptr<OutputGuard> guard =
      std::make_shared<OutputGuard>();  ///< knows the inputs that options name
};

/// Prints the reply and returns false, or sets up the log, gives the warnings and returns true.
bool startProgram(const ParsedWords& parsed);

}  // namespace cascade
