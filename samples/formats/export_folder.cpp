#include "samples/formats/export_reader.hpp"

#include "features/base/files.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/surroundings.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// For a list that is in ImageSets, or in a folder of that.
fs::path exportAroundList(const fs::path& list) {
  const bool isInTop = lowerCase(plainPath(list).parent_path().filename().string()) == "imagesets";
  return (list.parent_path() / (isInTop ? ".." : "../..")).lexically_normal();
}

/// The file, and those of its format and of the other split beside it.
std::vector<Document> withOtherSplits(const Document& document, const Format& format, const FileTree& tree) {
  std::vector<Document> documents{document};
  for (const fs::path& file : tree.others()) {
    const Splits splits = splitsNamedBy(file.stem());
    const bool isSibling = file.extension() == document.path().extension() && splits.any() &&
                           splits != splitsNamedBy(document.stem()) &&
                           tree.folderOf(file) == tree.folderOf(document.path());
    if (Document sibling(file); isSibling && format.recognises(sibling, tree)) documents.push_back(sibling);
  }
  return documents;
}

ImageSetParts readPicturesOfList(const Document& list, const Format& format, const ReadSettings& options,
                                 Purpose purpose) {
  ExportReader reader(FileTree(exportAroundList(list.path())), options, purpose);
  reader.recogniseAll();
  reader.take(format, {list});
  reader.readAll();
  reader.keepListed();
  if (!reader.hasAnnotations()) throw Error("{} lists no pictures that have boxes", list.path().string());
  reader.keepOneSource();
  return reader.parts();
}

ImageSetParts readBoxesOfFile(const Document& document, const Format& format, const ReadSettings& options,
                              Purpose purpose) {
  const FileTree tree = treeAroundFile(document.path(), options);
  const auto read = [&](std::vector<Document> documents) {
    auto reader = std::make_unique<ExportReader>(tree, options, purpose);
    reader->take(format, std::move(documents));
    reader->readAll();
    reader->keepFrom(document.path());
    return reader;
  };
  std::unique_ptr<ExportReader> reader = read({document});
  // Only a train.json can show that a val.json shares its folder of pictures.
  if (reader->hasProblem()) reader = read(withOtherSplits(document, format, tree));
  if (!reader->hasAnnotations()) throw Error("{} describes no images with boxes", document.path().string());
  reader->keepWantedSplit(document.path());
  return reader->parts();
}

ImageSetParts finishFolder(ExportReader& reader, const fs::path& input, Purpose purpose) {
  reader.refuseStrays();
  const bool isAnnotated = reader.hasAnnotations();
  if (!isAnnotated && (!isFolder(input) || (reader.hasIndex() && seeksObjects(purpose))))
    throw Error("none of the pictures of {} has a label file", input.string());
  reader.addUnlabelled();
  if (isAnnotated || seeksObjects(purpose)) {
    reader.settle();
    reader.keepWantedSplit(input);
  }
  ImageSetParts parts = reader.parts();
  if (parts.empty()) throw Error("there are no images or videos in {}", input.string());
  return parts;
}

}  // namespace

ImageSetParts readFolder(const fs::path& folder, const ReadSettings& options, Purpose purpose) {
  if (purpose == Purpose::pictures) {
    ExportReader reader(FileTree(folder), options, purpose);
    return finishFolder(reader, folder, purpose);
  }
  FileTree tree = treeAroundFolder(folder, options);
  // The other half of an export may lie beside the folder that a link leads to.
  if (tree.others().empty() && fs::is_symlink(plainPath(folder))) {
    const fs::path target = fs::canonical(folder);
    if (!treeAroundFolder(target, options).others().empty()) return readFolder(target, options, purpose);
  }
  ExportReader reader(std::move(tree), options, purpose);
  reader.followIndexes(reader.indexesInTree(folder));
  reader.recogniseAll(folder);
  reader.readAll();
  reader.keepInside(folder);
  return finishFolder(reader, folder, purpose);
}

ImageSetParts readAnnotationFile(const fs::path& file, const ReadSettings& options, Purpose purpose) {
  Document document(file, true);
  const FileTree bare(file.parent_path(), {});
  if (mayHoldYoloSettings(file)) {
    ExportReader reader(bare, options, purpose);
    reader.followIndexes({document});
    reader.recogniseAll();
    reader.readAll();
    return finishFolder(reader, file, purpose);
  }
  if (!hasExtension(file, ".xml .json")) requireSizeAtMost(file, mostTextBytes);
  const Format* format = formatOf(document, bare);
  if (format == nullptr && hasExtension(file, ".xml .json"))
    throw Error("{} describes no images in any of the formats that are read: {}", file.string(),
                namesOfFormats());
  if (format == nullptr || format->name == infoListName) return {};
  return (format->role == FormatRole::splitList ? readPicturesOfList : readBoxesOfFile)(document, *format,
                                                                                        options, purpose);
}

ImageSetParts readLabelsOfList(const ImageSet& list, const ReadSettings& options) {
  FileTree::Paths files;
  for (const ImageEntry& entry : list.entries) {
    if (isFile(entry.file)) files.push_back(entry.file);
  }
  const FileTree::Paths labels = sidecarsOf(files);
  if (labels.empty()) return {};
  std::ranges::copy(labels, std::back_inserter(files));
  ExportReader reader(FileTree(labels.front().parent_path(), files), options, Purpose::objects);
  reader.recogniseAll();
  reader.readAll();
  reader.refuseStrays();
  if (!reader.hasAnnotations()) return {};
  reader.keepOneSource();
  reader.addUnlabelled();
  ImageSetParts parts = reader.parts();
  std::map<fs::path, size_t> places;
  for (const ImageEntry& entry : list.entries) {
    places.emplace(entry.file, places.size());
    if (entry.file.empty())
      parts.front().findings.push_back({Flaw::unreadable, entry.origin + " (not found)"});
  }
  for (ImageSet& part : parts)
    std::ranges::stable_sort(part.entries, {}, [&](const ImageEntry& entry) { return places[entry.file]; });
  return parts;
}

}  // namespace cascade
