#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cascade {

struct TextLine {
  int number = 0;  ///< from 1
  std::string text;
};

/// Throws unless the file is UTF-8 text.
std::string readText(const std::filesystem::path& path);
/// All lines, whatever ends them, without a byte-order mark.
std::vector<std::string_view> splitLines(std::string_view text);
/// The lines that are neither blank nor `#` comments, without the white space around them.
std::vector<TextLine> contentLines(std::string_view text);
inline std::vector<TextLine> readTextLines(const std::filesystem::path& path) {
  return contentLines(readText(path));
}

/// If `start` is that of a web page or the like, it says so, with the remedy. Otherwise it is empty.
std::string_view downloadInPlaceOfFile(std::string_view start);

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::vector<std::string_view> splitWords(std::string_view text, std::string_view separators = " \t\r\n");

/// Whether `word` is one of the space-separated `words`.
bool isAmong(std::string_view word, std::string_view words);
/// In any letter case. `extensions` are such as ".yaml .yml".
bool hasExtension(const std::filesystem::path& file, std::string_view extensions);

/// The finite decimal number that all of `word` spells.
std::optional<double> numberIn(std::string_view word);

/// Users' text, cut to a length that suits a message.
std::string shortened(std::string_view text);

/// With ./ before it, the path is the same file, and nothing that a reader takes for a formula or a comment.
std::string withSafeStart(const std::string& path, std::string_view unsafe);
std::string csvPath(const std::string& path);

/// Up to `count` bytes, unpacked if the file is gzipped, as OpenCV's models may be.
std::string readUnzippedStart(const std::filesystem::path& path, size_t count);

/// All of a model or another XML file. Throws if it is what a failed download leaves in its place.
std::string readModelText(const std::filesystem::path& path);

}  // namespace cascade
