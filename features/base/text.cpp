#include "features/base/text.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"

namespace cascade {

std::string readText(const std::filesystem::path& path) {
  std::string bytes = readFile(path);
  if (bytes.find('\0') != std::string::npos) {
    throw Error(
        "{} is not UTF-8 text. If it is UTF-16, as PowerShell's > writes, save it as UTF-8. If it is an "
        "image, it must be a file with its usual extension",
        path.string());
  }
  return bytes;
}

std::vector<std::string_view> splitLines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(std::min<size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
  }
  return lines;
}

std::vector<TextLine> contentLines(std::string_view text) {
  std::vector<TextLine> lines;
  for (int number = 0; const std::string_view line : splitLines(text)) {
    ++number;
    const std::string_view content = trimmed(line);
    if (!content.empty() && !content.starts_with('#')) lines.push_back({number, std::string(content)});
  }
  return lines;
}

std::string_view downloadInPlaceOfFile(std::string_view start) {
  const std::string lower = lowerCase(start.substr(0, 1024));
  if (lower.find("<!doctype html") != std::string::npos || lower.find("<html") != std::string::npos)
    return "a web page, not the file that the page shows. Download the raw file";
  if (lower.starts_with("version https://git-lfs"))
    return "a Git LFS pointer, not the file that it stands for. Run git lfs pull";
  return lower.starts_with("404: not found") ? "a web server's \"404: Not Found\". Download it again" : "";
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::vector<std::string_view> splitWords(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (size_t first = text.find_first_not_of(separators); first != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, first);
    words.push_back(text.substr(first, end - first));
    first = text.find_first_not_of(separators, end);
  }
  return words;
}

bool isAmong(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); !word.empty() && at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return word.find(' ') == std::string_view::npos;
  }
  return false;
}

bool hasExtension(const std::filesystem::path& file, std::string_view extensions) {
  return isAmong(lowerCase(file.extension().string()), extensions);
}

std::optional<double> numberIn(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string shortened(std::string_view text) {
  constexpr size_t longest = 200;
  return text.size() <= longest ? std::string(text) : fmt::format("{}...", text.substr(0, longest));
}

std::string withSafeStart(const std::string& path, std::string_view unsafe) {
  return unsafe.find(path.front()) == std::string_view::npos ? path : "./" + path;
}

std::string csvPath(const std::string& path) {
  std::string text = withSafeStart(path, "=+-@ \t\r\n");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

std::string readUnzippedStart(const std::filesystem::path& path, size_t count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  std::string bytes;
  std::string piece(std::min<size_t>(count, 1 << 14), 0);
  for (int length = 1; length > 0 && bytes.size() < count;) {
    length = gzread(file.get(), piece.data(), piece.size());
    int status = Z_OK;
    // It starts with the path.
    const char* reason = gzerror(file.get(), &status);
    if (status != Z_OK) throw Error("cannot read {}", reason);
    bytes.append(piece, 0, std::min<size_t>(length, count - bytes.size()));
  }
  return bytes;
}

std::string readModelText(const std::filesystem::path& path) {
  if (isFile(path)) requireSizeAtMost(path, mostXmlBytes);
  const size_t limit = isFile(path) ? mostXmlBytes : mostTextBytes;
  std::string text = readUnzippedStart(path, limit + 1);
  if (text.size() > limit)
    throw PastLimit("{} gives more than {} MiB, the limit for such a file", path.string(), limit >> 20);
  if (const std::string_view what = downloadInPlaceOfFile(text); !what.empty())
    throw Error("{} is {}", path.string(), what);
  return text;
}

}  // namespace cascade
