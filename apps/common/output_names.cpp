#include "apps/common/output_names.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// A file's name has at most 255 bytes. The cut falls between two characters of UTF-8.
std::string withRoomForSuffixes(const std::string& stem) {
  size_t length = std::min<size_t>(stem.size(), 220);
  while (length > 1 && (stem[length] & 0xC0) == 0x80) --length;
  return stem.substr(0, length);
}

/// Later images of a name get ~2, ~3 and so on. Letter case does not count, as on some disks.
std::vector<std::string> distinctStems(const ImageSet& set) {
  std::set<std::string> taken;
  std::map<std::string, int> uses;
  std::vector<std::string> stems;
  for (const ImageEntry& entry : set.entries) {
    const std::string stem = withRoomForSuffixes(entry.file.stem().string());
    std::string name = stem;
    while (!taken.insert(lowerCase(name)).second)
      name = fmt::format("{}~{}", stem, ++uses[lowerCase(stem)] + 1);
    stems.push_back(name);
  }
  return stems;
}

void requireNoInputsIn(const fs::path& folder, const ImageSet& set) {
  const fs::path top = fs::canonical(folder);
  // A link is written through, so what it leads to counts as lying in the folder.
  std::set<fs::path> linked;
  for (fs::recursive_directory_iterator entry(top); entry != end(entry); ++entry) {
    if (entry->is_symlink() && isFile(entry->path())) linked.insert(fs::canonical(entry->path()));
    if (entry->path().extension() != ".frames") entry.disable_recursion_pending();
  }
  for (const ImageEntry& entry : set.entries) {
    if (!isFile(entry.file)) continue;
    const fs::path file = fs::canonical(entry.file);
    const fs::path parent = file.parent_path();
    if (parent == top || (parent.parent_path() == top && parent.extension() == ".frames") ||
        linked.contains(file))
      throw UsageError("{} holds the input {}; save to another folder", folder.string(), entry.file.string());
  }
}

}  // namespace

OutputNames::OutputNames(const ImageSet& set, const std::vector<fs::path>& folders)
    : stems_(distinctStems(set)) {
  for (const fs::path& folder : folders) {
    if (folder.empty()) continue;
    makeWritableFolder(folder);
    requireNoInputsIn(folder, set);
    if (!fs::is_empty(folder))
      spdlog::warn("{} is not empty: earlier results of the same names are replaced, and the others stay",
                   folder.string());
  }
}

std::string OutputNames::stemOf(const Picture& picture) const {
  const std::string& stem = stems_[picture.entry];
  return picture.frame ? fmt::format("{}.frames/{:06}", stem, *picture.frame) : stem;
}

}  // namespace cascade
