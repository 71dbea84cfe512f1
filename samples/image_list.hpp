#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cascade {

struct ListEntry {
  int line = 0;
  std::string text;            ///< as listed
  std::filesystem::path file;  ///< empty when the line names nothing that exists
};

struct ImageList {
  std::filesystem::path path;
  std::vector<ListEntry> entries;
};

/// Reads a list with one image a line. Paths may be quoted, may use backslashes, and are relative to the
/// working directory or, failing that, to the list.
ImageList readImageList(const std::filesystem::path& path);

}  // namespace cascade
