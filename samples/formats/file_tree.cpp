#include "samples/formats/file_tree.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "samples/formats/path_finder.hpp"
#include "samples/io/errors.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

void walk(const fs::path& folder, std::set<fs::path>& ancestors, std::vector<fs::path>& files) {
  // A link can lead back to a folder that is being read.
  const auto [self, isNew] = ancestors.insert(fs::canonical(folder));
  if (!isNew) return;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    const bool isOurs =
        name == "contact-sheet.png" || name.ends_with(".vec.png") || isFile(entry.path() / "params.xml");
    if (name.starts_with('.') || name == "__MACOSX" || isOurs) continue;
    isFolder(entry.path()) ? walk(entry.path(), ancestors, files) : files.push_back(entry.path());
  }
  if (error) throw Error("cannot read the folder {}: {}", folder.string(), error.message());
  ancestors.erase(self);
}

bool isImageName(const fs::path& file) {
  return kindOf(file) == FileKind::image || kindOf(file) == FileKind::unsupportedImage;
}

std::string stemOf(const fs::path& name) {
  return lowerCase((isImageName(name) ? name.stem() : name.filename()).string());
}

template <class Iterator>
ptrdiff_t sharedLength(const Iterator& a, const Iterator& aEnd, const Iterator& b, const Iterator& bEnd) {
  return std::mismatch(a, aEnd, b, bEnd).first - a;
}

}  // namespace

Subset subsetNamed(const std::string& text) {
  const std::string lower = lowerCase(text);
  const std::vector<std::string_view> words = splitWords(lower, "/_-. 0123456789");
  const auto hasAnyOf = [&](std::string_view names) {
    return std::ranges::find_first_of(words, splitWords(names)) != words.end();
  };
  if (hasAnyOf("train training")) return Subset::train;
  return hasAnyOf("val valid validation test testing") ? Subset::heldOut : Subset::unnamed;
}

FileTree::FileTree(fs::path top) : top_(std::move(top)) { add(top_); }

void FileTree::add(const fs::path& path) {
  if (!isFolder(path)) {
    files_.insert(std::ranges::upper_bound(files_, path.native(), {}, &fs::path::native), path);
    return;
  }
  std::set<fs::path> ancestors;
  walk(path, ancestors, files_);
  std::ranges::sort(files_, {}, &fs::path::native);
  indexImages();
}

void FileTree::indexImages() {
  imagesByStem_.clear();
  for (const fs::path& image : images()) imagesByStem_.emplace(stemOf(image), image);
}

std::vector<fs::path> FileTree::images() const {
  std::vector<fs::path> found;
  std::ranges::copy_if(files_, std::back_inserter(found), isImageName);
  return found;
}

std::vector<fs::path> FileTree::withExtension(std::string_view extension) const {
  std::vector<fs::path> found;
  std::ranges::copy_if(files_, std::back_inserter(found), [&](const fs::path& file) {
    return lowerCase(file.extension().string()) == extension;
  });
  return found;
}

bool FileTree::keepSplit(Subset wanted) {
  // A COCO file covers a whole split, so its name counts. Other files' names are those of single images.
  const auto subsetOf = [&](const fs::path& file) {
    const fs::path relative = file.lexically_relative(top_);
    const Subset ofFolder = subsetNamed(relative.parent_path().string());
    return ofFolder == Subset::unnamed && file.extension() == ".json" ? subsetNamed(file.stem().string())
                                                                      : ofFolder;
  };
  if (std::ranges::find(files_, wanted, subsetOf) == files_.end()) return false;
  if (std::erase_if(files_, [&](const fs::path& file) { return subsetOf(file) == otherSubset(wanted); }) == 0)
    return false;
  indexImages();
  return true;
}

bool FileTree::hasImageFor(const fs::path& labelFile) const {
  return imagesByStem_.contains(stemOf(portablePath(labelFile.stem().string())));
}

fs::path FileTree::findImage(const std::string& name, const fs::path& annotationFile) const {
  const fs::path wanted = portablePath(name);
  const auto parts = [](const fs::path& path) { return std::vector<fs::path>(path.begin(), path.end()); };
  const auto sharedEnd = [&](const fs::path& a, const fs::path& b) {
    const auto first = parts(a);
    const auto second = parts(b);
    return sharedLength(first.rbegin(), first.rend(), second.rbegin(), second.rend());
  };
  const auto closeness = [&](const auto& candidate) {
    const fs::path& image = candidate.second;
    const auto first = parts(image);
    const auto second = parts(annotationFile);
    return std::tuple(sharedEnd(image, wanted),
                      sharedLength(first.begin(), first.end(), second.begin(), second.end()),
                      sharedEnd(image.parent_path(), annotationFile.parent_path()));
  };
  const auto [first, last] = imagesByStem_.equal_range(stemOf(wanted));
  return first == last ? fs::path() : std::ranges::max_element(first, last, {}, closeness)->second;
}

void logSplit(const std::filesystem::path& input, Subset wanted) {
  spdlog::info(
      "{}: using only the {}", input.string(),
      wanted == Subset::train ? "train split, not valid or test" : "valid and test splits, not train");
}

}  // namespace cascade
