#include "samples/formats/surroundings.hpp"

#include "samples/formats/folder_words.hpp"
#include "samples/formats/stray_files.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

fs::path above(const fs::path& folder) { return (folder / "..").lexically_normal(); }
std::string nameOfFolder(const fs::path& folder) { return plainPath(folder).filename().string(); }

/// As labels and KITTI's label_2 have.
bool hasFolderWord(const fs::path& folder, std::string_view words) {
  const std::string name = lowerCase(nameOfFolder(folder));
  return isAmong(name.substr(0, name.find_last_not_of("_0123456789") + 1), words);
}

bool isLabelFolder(const fs::path& folder) { return hasFolderWord(folder, labelFolderWords); }

/// In the order of their names, and none if the folder cannot be read.
FileTree::Paths entriesOf(const fs::path& folder) {
  FileTree::Paths entries;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (!entry.filename().native().starts_with('.')) entries.push_back(entry.lexically_normal());
  }
  std::ranges::sort(entries);
  return entries;
}

bool isLooseAnnotation(const fs::path& file) {
  return mayHoldAnnotations(file) && isReadable(file) && kindOf(file) == FileKind::other;
}

/// Any folder may lie beside a folder of pictures, so a file there must speak of it, by its name or its
/// paths.
bool speaksOf(const fs::path& file, const fs::path& top, const std::string& folder) {
  const Words wanted = distinctiveWords(folder);
  if (std::ranges::includes(distinctiveWords(file.lexically_relative(top)), wanted) && !wanted.empty())
    return true;
  const std::string start = readFileStart(file, 1 << 16);
  return start.find(folder + '/') != std::string::npos || start.find(folder + '\\') != std::string::npos;
}

/// The loose files of `top`, and those of its folders of labels.
FileTree::Paths annotationsIn(const fs::path& top, const fs::path& except) {
  FileTree::Paths files;
  for (const fs::path& entry : entriesOf(top)) {
    if (!isFolder(entry)) files.push_back(entry);
    if (isFolder(entry) && isLabelFolder(entry) && plainPath(entry) != plainPath(except))
      std::ranges::copy(FileTree(entry).others(), std::back_inserter(files));
  }
  std::erase_if(files, std::not_fn(isLooseAnnotation));
  return files;
}

/// For an export's images/train, the top is two folders up.
fs::path topAbove(const fs::path& folder, bool (*isHalf)(const fs::path&)) {
  return !isHalf(folder) && isHalf(above(folder)) ? above(above(folder)) : above(folder);
}

FileTree withAnnotationsAround(FileTree own, Purpose purpose) {
  const fs::path folder = own.top();
  const bool isHalf = isImageFolder(folder) || isImageFolder(above(folder));
  if (!isHalf && !seeksObjects(purpose) && !hasBareSplitName(nameOfFolder(folder))) return own;
  const fs::path top = topAbove(folder, isImageFolder);
  FileTree::Paths parts = annotationsIn(top, folder);
  if (!isHalf)
    std::erase_if(parts, [&](const fs::path& file) { return !speaksOf(file, top, nameOfFolder(folder)); });
  if (parts.empty()) return own;
  FileTree tree(top, own.files());
  tree.add(parts);
  return tree;
}

FileTree withPicturesAround(FileTree own, const ReadOptions& options) {
  const fs::path folder = own.top();
  if (!options.imageRoot.empty()) own.add({options.imageRoot});
  if (!isLabelFolder(folder) && !isLabelFolder(above(folder))) return own;
  const fs::path top = topAbove(folder, isLabelFolder);
  FileTree::Paths parts;
  for (const fs::path& entry : entriesOf(top)) {
    const bool isWanted = isFolder(entry) ? isImageFolder(entry) || splitsNamedBy(entry.filename()).any() ||
                                                hasFolderWord(entry, "imagesets")
                                          : isLooseAnnotation(entry);
    if (isWanted) parts.push_back(entry);
  }
  FileTree tree(top, own.files());
  tree.add(parts);
  return tree;
}

}  // namespace

bool isImageFolder(const fs::path& folder) { return hasFolderWord(folder, imageFolderWords); }

FileTree treeAroundFolder(const fs::path& folder, const ReadOptions& options, Purpose purpose) {
  FileTree own(folder);
  return own.images().empty() && own.videos().empty() ? withPicturesAround(std::move(own), options)
                                                      : withAnnotationsAround(std::move(own), purpose);
}

FileTree treeAroundFile(const fs::path& file, const ReadOptions& options) {
  FileTree own(file.has_parent_path() ? file.parent_path() : ".");
  if (own.images().empty() || isLabelFolder(own.top())) return withPicturesAround(std::move(own), options);
  if (!options.imageRoot.empty()) own.add({options.imageRoot});
  return own;
}

}  // namespace cascade
