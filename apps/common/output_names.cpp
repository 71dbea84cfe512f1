#include "apps/common/output_names.hpp"

#include <spdlog/spdlog.h>

#include <map>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/plain_text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// A file's name has at most 255 bytes. The cut falls between two characters of UTF-8.
std::string withRoomForSuffixes(const std::string& stem) {
  size_t length = std::min<size_t>(stem.size(), 220);
  while (length > 1 && (stem[length] & 0xC0) == 0x80) --length;
  return stem.substr(0, length);
}

/// Readers pass over hidden files, trim names and take a backslash for a folder's end.
std::string stemForLabelling(const std::string& stem) {
  std::string plain = plainText(stem, "_");
  std::ranges::replace_if(plain, [](char letter) { return letter == '\\' || letter == '"'; }, '_');
  if (plain.empty()) return plain;
  if (plain.front() == '.' || plain.front() == ' ' || plain.front() == '#') plain.front() = '_';
  if (plain.back() == ' ') plain.back() = '_';
  return plain;
}

/// Later images of a name get ~2, ~3 and so on. Letter case does not count, as on some disks.
std::vector<std::string> distinctStems(const ImageSet& set, Naming naming) {
  std::set<std::string> taken;
  // Files of these names mean something else to the readers of labels.
  if (naming == Naming::forLabelling) taken = {"classes", "_classes", "params", "contact-sheet"};
  std::map<std::string, int> uses;
  std::vector<std::string> stems;
  for (const ImageEntry& entry : set.entries) {
    const std::string own = entry.file.stem().string();
    const std::string stem = withRoomForSuffixes(naming == Naming::asInput ? own : stemForLabelling(own));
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

OutputNames::OutputNames(const ImageSet& set, const std::vector<fs::path>& folders, Naming naming)
    : naming_(naming), stems_(distinctStems(set, naming)) {
  for (size_t i = 0; i < stems_.size(); ++i) {
    if (set.entries[i].file.empty()) continue;
    taken_.insert(lowerCase(stems_[i]));
    if (kindOf(set.entries[i].file) == FileKind::video) videos_.insert(lowerCase(stems_[i]));
  }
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
  if (!picture.frame) return stem;
  if (naming_ == Naming::asInput) return fmt::format("{}.frames/{:06}", stem, *picture.frame);
  std::string name = fmt::format("{}_{:06}", stem, *picture.frame);
  while (taken_.contains(lowerCase(name))) name += '~';
  return name;
}

bool OutputNames::mayGive(const std::string& stem) const {
  const std::string name = lowerCase(stem);
  const size_t cut = name.find_last_not_of("0123456789~");
  return taken_.contains(name) || (cut != std::string::npos && name[cut] == '_' && name.size() - cut > 6 &&
                                   videos_.contains(name.substr(0, cut)));
}

}  // namespace cascade
