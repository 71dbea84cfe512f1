#include "samples/image_list.hpp"

#include <algorithm>
#include <map>

#include "samples/errors.hpp"
#include "samples/files.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// What a listed path may mean, the most literal reading first.
std::vector<fs::path> readingsOf(const std::string& text, const fs::path& listFolder) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  const std::string unquoted = quoted ? text.substr(1, text.size() - 2) : text;
  std::string slashed = unquoted.substr(std::min(unquoted.find_first_not_of('\\'), unquoted.size()));
  std::ranges::replace(slashed, '\\', '/');

  std::vector<fs::path> readings;
  for (const fs::path& base : {fs::path(), listFolder}) {
    for (const std::string& spelling : {text, unquoted, slashed}) {
      const fs::path reading = base / spelling;
      if (std::ranges::find(readings, reading) == readings.end()) readings.push_back(reading);
    }
  }
  return readings;
}

bool exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// Finds files whose paths differ from the listed ones only in letter case, reading each folder once.
class CaseMatcher {
 public:
  fs::path match(const fs::path& path) {
    fs::path found;
    for (const fs::path& part : path) {
      if (cascade::exists(found / part)) {
        found /= part;
        continue;
      }
      const Names& names = namesIn(found);
      const auto name = names.find(lowerCase(part.string()));
      if (name == names.end()) return {};
      found /= name->second;
    }
    return found == path ? fs::path() : found;
  }

 private:
  using Names = std::map<std::string, fs::path>;

  const Names& namesIn(const fs::path& folder) {
    const auto [names, isNew] = folders_.try_emplace(folder);
    if (isNew) {
      std::error_code ignored;
      for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        names->second.emplace(lowerCase(entry.path().filename().string()), entry.path().filename());
      }
    }
    return names->second;
  }

  std::map<fs::path, Names> folders_;
};

}  // namespace

ImageList readImageList(const fs::path& path) {
  ImageList list{path, {}};
  CaseMatcher matcher;
  for (const auto& [line, text] : readTextLines(path)) {
    const std::vector<fs::path> readings = readingsOf(text, path.parent_path());
    const auto found = std::ranges::find_if(readings, cascade::exists);
    list.entries.push_back({line, text, found == readings.end() ? fs::path() : *found});
    if (found != readings.end()) continue;
    for (const fs::path& reading : readings) {
      std::error_code ignored;
      if (const fs::path near = matcher.match(reading); fs::is_regular_file(near, ignored)) {
        throw Error("{}, line {}: there is no {}, but there is {}; letter case matters here", path.string(),
                    line, text, near.string());
      }
    }
  }
  if (list.entries.empty()) throw Error("{} lists no images", path.string());
  return list;
}

}  // namespace cascade
