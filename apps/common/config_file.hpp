#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

namespace cascade {

/// Applies a file of options, one a line: `name = value`, or as on the command line. CLI11's own reader
/// cannot name the line that is wrong, and takes a byte-order mark for part of a name.
void applyConfigFile(CLI::App& app, const std::filesystem::path& path);

}  // namespace cascade
