#include "samples/formats/surroundings.hpp"

#include "features/base/files.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/stray_files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

fs::path above(const fs::path& folder) { return (folder / "..").lexically_normal(); }
std::string nameOfFolder(const fs::path& folder) { return plainPath(folder).filename().string(); }

bool isImageFolder(const fs::path& folder) { return hasFolderWord(plainPath(folder), imageFolderWords); }
bool isLabelFolder(const fs::path& folder) { return hasFolderWord(plainPath(folder), labelFolderWords); }

/// In the order of their names, and none if the folder cannot be read.
FileTree::Paths entriesOf(const fs::path& folder) {
  FileTree::Paths entries;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (!entry.filename().native().starts_with('.') && !isOurOutput(entry))
      entries.push_back(entry.lexically_normal());
  }
  std::ranges::sort(entries);
  return entries;
}

bool isLooseAnnotation(const fs::path& file) {
  return mayHoldAnnotations(file) && isReadable(file) && kindOf(file) == FileKind::other;
}

/// Anything may lie beside a folder, so a file there must be named after one of its pictures, or name one.
bool speaksOf(const fs::path& file, const FileTree& pictures) {
  if (!pictures.imagesOfSidecar(file).empty() || file.filename() == "obj.data") return true;
  const std::string folder = nameOfFolder(pictures.top());
  const bool isSettings = mayHoldYoloSettings(file);
  // A COCO file may list its pictures last.
  const bool isLikely = isCalledAnnotations(Document(file)) || splitsNamedBy(file.stem()).any();
  const std::string text =
      readFileStart(file, std::min<size_t>(file_size(file), isLikely ? mostTextBytes : 1 << 16));
  return std::ranges::any_of(splitWords(text, "\"',;:<>/\\ \t\r\n"), [&](std::string_view word) {
    if (isSettings) return word == folder;
    const size_t dot = word.rfind('.');
    return dot < word.size() - 1 && std::isalpha(static_cast<unsigned char>(word[dot + 1])) != 0 &&
           isImageName(word) && !pictures.namesakesOf(word).empty();
  });
}

bool hasOwnAnnotations(const FileTree& tree) {
  return std::ranges::any_of(tree.others(), [&](const fs::path& file) {
    try {
      Document document(file);
      const Format* format = isLooseAnnotation(file) ? formatOf(document, tree) : nullptr;
      return format != nullptr && format->role != FormatRole::splitList;
    } catch (const Error&) {
      return false;
    }
  });
}

/// The folder above the nearest half of an export that `folder` is, or is in. Nothing if there is none.
std::optional<fs::path> topAboveHalf(fs::path folder, bool (*isHalf)(const fs::path&)) {
  constexpr int mostLevels = 4;
  for (int level = 0; level < mostLevels; ++level, folder = above(folder)) {
    if (isHalf(folder)) return above(folder);
  }
  return std::nullopt;
}

/// The loose files of `top` and those of its folders of labels, if any of them speaks of the pictures.
FileTree::Paths annotationsIn(const fs::path& top, const FileTree& pictures) {
  const auto speaks = [&](const fs::path& file) { return speaksOf(file, pictures); };
  // The files beside an images/ are known to be of its export.
  const bool isHalf =
      isImageFolder(pictures.top()) &&
      std::ranges::all_of(distinctiveWords(nameOfFolder(pictures.top())),
                          [](const std::string& word) { return numberIn(word) || word.starts_with("img"); });
  FileTree::Paths files;
  FileTree::Paths loose;
  for (const fs::path& entry : entriesOf(top)) {
    if (isLooseAnnotation(entry)) loose.push_back(entry);
    if (!isFolder(entry) || !isLabelFolder(entry) || isInside(pictures.top() / "x", entry)) continue;
    FileTree::Paths labels;
    std::ranges::copy_if(FileTree(entry).others(), std::back_inserter(labels), isLooseAnnotation);
    if (isHalf || hasFolderWord(entry, "imagesets") || std::ranges::any_of(labels, speaks))
      std::ranges::move(labels, std::back_inserter(files));
  }
  const bool isExport = isHalf || !files.empty();
  std::ranges::copy_if(loose, std::back_inserter(files),
                       [&](const fs::path& file) { return isExport || speaks(file); });
  return files;
}

/// The pictures in `top` that its annotations may mean. Of a folder that is not named as an export's
/// are, only the first level is taken, since it may hold anything.
FileTree::Paths picturesIn(const fs::path& top) {
  FileTree::Paths pictures;
  for (const fs::path& entry : entriesOf(top)) {
    if (isImageName(entry)) pictures.push_back(entry);
    if (!isFolder(entry)) continue;
    const bool isOfExport = isImageFolder(entry) || hasBareSplitName(entry.filename());
    std::ranges::copy_if(isOfExport ? FileTree(entry).images() : entriesOf(entry),
                         std::back_inserter(pictures), isImageName);
  }
  return pictures;
}

/// For a folder that has its boxes, the lists of splits and the indexes beside it.
FileTree withSplitsAround(FileTree own) {
  FileTree::Paths parts = entriesOf(above(own.top()));
  std::erase_if(parts, [&](const fs::path& file) {
    const bool isList = hasExtension(file, ".txt .list .lst") && splitsNamedBy(file.stem()).any();
    return !(isList || mayHoldYoloSettings(file)) || !isReadable(file) || !speaksOf(file, own);
  });
  if (parts.empty()) return own;
  FileTree tree(above(own.top()), own.files());
  tree.add(parts);
  return tree;
}

FileTree withAnnotationsAround(FileTree own) {
  const fs::path folder = own.top();
  const std::optional<fs::path> aboveHalf = topAboveHalf(folder, isImageFolder);
  if (!isImageFolder(folder) && hasOwnAnnotations(own)) return withSplitsAround(std::move(own));
  std::vector<fs::path> tops{above(folder)};
  if (aboveHalf && plainPath(*aboveHalf) != plainPath(tops.front())) tops.insert(tops.begin(), *aboveHalf);
  for (const fs::path& top : tops) {
    FileTree::Paths parts = annotationsIn(top, own);
    if (parts.empty()) continue;
    // The annotations may be those of another folder, which then claims them.
    std::ranges::move(picturesIn(top), std::back_inserter(parts));
    FileTree tree(top, own.files());
    tree.add(parts);
    return tree;
  }
  return own;
}

FileTree withPicturesAround(FileTree own, const ReadSettings& options) {
  const fs::path folder = own.top();
  if (!options.imageRoot.empty()) own.add({options.imageRoot});
  const std::optional<fs::path> aboveHalf = topAboveHalf(folder, isLabelFolder);
  if (!aboveHalf) return own;
  const fs::path& top = *aboveHalf;
  FileTree::Paths parts = picturesIn(top);
  std::ranges::copy_if(entriesOf(top), std::back_inserter(parts), [](const fs::path& entry) {
    return isFolder(entry) ? hasFolderWord(entry, "imagesets")
                           : isLooseAnnotation(entry) || kindOf(entry) != FileKind::other;
  });
  FileTree tree(top, own.files());
  tree.add(parts);
  return tree;
}

/// The folder itself, and those that mirror it in the other half of an export.
FileTree::Paths sidecarFoldersOf(const fs::path& folder) {
  FileTree::Paths folders{folder};
  const std::optional<fs::path> top = topAboveHalf(folder, isImageFolder);
  if (!top) return folders;
  const fs::path inTop = plainPath(folder).lexically_relative(plainPath(*top));
  for (const fs::path& entry : entriesOf(*top)) {
    const fs::path mirror = (entry / inTop.lexically_relative(*inTop.begin())).lexically_normal();
    if (isLabelFolder(entry) && isFolder(mirror) &&
        distinctiveWords(entry.filename()) == distinctiveWords(*inTop.begin()))
      folders.push_back(mirror);
  }
  return folders;
}

}  // namespace

bool isPartOfExport(const fs::path& folder) {
  return topAboveHalf(folder, isImageFolder) || hasBareSplitName(nameOfFolder(folder));
}

FileTree::Paths sidecarsOf(const FileTree::Paths& images) {
  std::map<std::string, FileTree::Paths> foldersOf;
  FileTree::Paths sidecars;
  for (const fs::path& image : images) {
    const auto [folders, isNew] = foldersOf.try_emplace(image.parent_path().native());
    if (isNew) folders->second = sidecarFoldersOf(image.parent_path());
    for (const fs::path& folder : folders->second) {
      for (const char* extension : {".txt", ".xml", ".json"}) {
        if (fs::path file = (folder / image.filename()).replace_extension(extension); isFile(file))
          sidecars.push_back(std::move(file));
      }
    }
  }
  return sidecars;
}

FileTree treeAroundFolder(const fs::path& folder, const ReadSettings& options) {
  FileTree own(folder);
  return own.images().empty() && own.videos().empty() ? withPicturesAround(std::move(own), options)
                                                      : withAnnotationsAround(std::move(own));
}

FileTree treeAroundFile(const fs::path& file, const ReadSettings& options) {
  FileTree own(file.has_parent_path() ? file.parent_path() : ".");
  if (own.images().empty() || isLabelFolder(own.top())) return withPicturesAround(std::move(own), options);
  if (!options.imageRoot.empty()) own.add({options.imageRoot});
  return own;
}

}  // namespace cascade
