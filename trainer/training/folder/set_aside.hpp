#pragma once

#include <fmt/format.h>

#include <filesystem>

namespace cascade {

/// Renames a file to NAME-previous, with a number if that is taken, and gives the new name.
inline std::string renamedAsPrevious(const std::filesystem::path& file) {
  std::string name;
  for (int copy = 1; name.empty() || exists(file.parent_path() / name); ++copy) {
    name = fmt::format("{}-previous{}{}", file.stem().string(), copy == 1 ? "" : std::to_string(copy),
                       file.extension().string());
  }
  rename(file, file.parent_path() / name);
  return name;
}

}  // namespace cascade
