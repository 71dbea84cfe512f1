#include "samples/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "samples/errors.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string systemReason() { return std::generic_category().message(errno); }

}  // namespace

std::string readFile(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw Error("cannot read {}: {}", path.string(), systemReason());
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw Error("cannot read {}: {}", path.string(), systemReason());
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
  const fs::path scratch = path.parent_path() / fmt::format(".{}.tmp", path.filename().string());
  const File file(std::fopen(scratch.c_str(), "wb"));
  const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                       std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                       std::rename(scratch.c_str(), path.c_str()) == 0;
  if (written) return;
  const std::string reason = systemReason();
  std::remove(scratch.c_str());
  throw Error("cannot write {}: {}", path.string(), reason);
}

void requireWritable(const fs::path& folder) {
  const fs::path probe = folder / ".probe.tmp";
  if (!File(std::fopen(probe.c_str(), "wb")))
    throw Error("cannot write in {}: {}", folder.string(), systemReason());
  std::remove(probe.c_str());
}

std::vector<TextLine> readTextLines(const fs::path& path) {
  const std::string bytes = readFile(path);
  if (bytes.find('\0') != std::string::npos) {
    throw Error("{} is not UTF-8 text. If it is UTF-16, as PowerShell's > writes, save it as UTF-8",
                path.string());
  }
  std::string_view rest = bytes;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  std::vector<TextLine> lines;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    const std::string_view text = trimmed(line);
    if (!text.empty() && !text.starts_with('#')) lines.push_back({number, std::string(text)});
  }
  return lines;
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

}  // namespace cascade
