#include "samples/formats/path_finder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

std::string unquoted(const std::string& text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

bool isFromAnotherMachine(const std::string& text) {
  const std::string path = portablePath(text);
  const bool hasDrive =
      path.size() > 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path.substr(1, 2) == ":/";
  return hasDrive || unquoted(text).starts_with("\\\\") ||
         (unquoted(text).starts_with('/') && !isFolder(fs::path(path).parent_path()));
}

}  // namespace

std::string portablePath(const std::string& text) {
  std::string path = unquoted(text);
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::vector<fs::path> tailsOf(const fs::path& path) {
  constexpr int deepestTail = 32;
  std::vector<fs::path> tails;
  for (fs::path rest = path.relative_path(); !rest.empty() && tails.size() < deepestTail;
       rest = rest.parent_path()) {
    if (rest.has_filename())
      tails.push_back(tails.empty() ? rest.filename() : rest.filename() / tails.back());
  }
  std::ranges::reverse(tails);
  return tails;
}

/// The most literal reading comes first.
std::vector<fs::path> PathFinder::readingsOf(const std::string& text) const {
  std::vector<fs::path> readings;
  if (text.size() >= PATH_MAX) return readings;
  const auto add = [&](const fs::path& reading) {
    if (std::ranges::find(readings, reading) == readings.end()) readings.push_back(reading);
  };
  const fs::path portable = portablePath(text);
  for (const fs::path& base : bases_) {
    for (const fs::path& spelling :
         {fs::path(text), fs::path(unquoted(text)), portable.relative_path(), portable})
      add(base / spelling);
  }
  if (imageRoot_.empty()) return readings;
  for (const fs::path& tail : tailsOf(portable)) add(imageRoot_ / tail);
  return readings;
}

fs::path PathFinder::find(const std::string& text) const {
  const std::vector<fs::path> readings = readingsOf(text);
  const auto found = std::ranges::find_if(readings, isThere);
  return found == readings.end() ? fs::path() : *found;
}

fs::path PathFinder::findOrExplain(const std::string& text, const std::string& origin) {
  if (fs::path found = find(text); !found.empty()) {
    if (imageRoot_.empty() || !PathFinder(bases_, {}).find(text).empty()) return found;
    const std::string path = fs::path(portablePath(text)).lexically_normal().string();
    if (const std::string& earlier = rerooted_.emplace(found, path).first->second; earlier != path) {
      throw Error("{}: {} and {} both lead to {}, so one of these pictures is missing", origin,
                  shortened(earlier), shortened(path), found.string());
    }
    return found;
  }
  std::vector<std::string> tried;
  for (const fs::path& reading : readingsOf(text)) {
    if (const fs::path near = ignoringCase(reading); isFile(near)) {
      throw Error("{}: there is no {}, but there is {}; letter case matters here", origin, text,
                  near.string());
    }
    tried.push_back(reading.string());
  }
  if (isFromAnotherMachine(text)) {
    throw Error(
        "{}: {} seems to be a path on another machine. Tried {}. Name the folder that holds the images with "
        "`image_root`",
        origin, shortened(text), fmt::join(tried, ", "));
  }
  return {};
}

fs::path PathFinder::ignoringCase(const fs::path& path) {
  fs::path found;
  for (const fs::path& part : path) {
    if (isThere(found / part)) {
      found /= part;
      continue;
    }
    const auto [folder, isNew] = folders_.try_emplace(found);
    Names& names = folder->second;
    if (std::error_code ignored; isNew) {
      for (const fs::path& entry : fs::directory_iterator(found.empty() ? "." : found, ignored))
        names.emplace(lowerCase(entry.filename().string()), entry.filename());
    }
    const auto name = names.find(lowerCase(part.string()));
    if (name == names.end()) return {};
    found /= name->second;
  }
  return found;
}

}  // namespace cascade
