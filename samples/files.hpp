#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cascade {

std::string readFile(const std::filesystem::path& path);

/// Afterwards, even after a crash, `path` holds either its old bytes or all the new ones.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

/// Throws, with the system's reason, unless a file can be created in `folder`.
void requireWritable(const std::filesystem::path& folder);

struct TextLine {
  int number = 0;  ///< from 1
  std::string text;
};

/// The lines that are neither blank nor `#` comments, without the white space around them.
std::vector<TextLine> readTextLines(const std::filesystem::path& path);

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);

}  // namespace cascade
