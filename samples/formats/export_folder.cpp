#include "samples/formats/export_folder.hpp"

#include "samples/formats/export_reader.hpp"
#include "samples/formats/surroundings.hpp"
#include "samples/formats/yolo_index.hpp"
#include "samples/io/files.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// For a list that is in ImageSets, or in a folder of that.
fs::path exportAroundList(const fs::path& list) {
  const bool isInTop = lowerCase(plainPath(list).parent_path().filename().string()) == "imagesets";
  return (list.parent_path() / (isInTop ? ".." : "../..")).lexically_normal();
}

DatasetParts finishFolder(ExportReader& reader, const fs::path& input, Purpose purpose) {
  reader.refuseStrays();
  const bool isAnnotated = reader.hasAnnotations();
  if (!isAnnotated && (!isFolder(input) || (reader.hasIndex() && seeksObjects(purpose))))
    throw Error("none of the pictures of {} has a label file", input.string());
  reader.addUnlabelled();
  if (isAnnotated || seeksObjects(purpose)) {
    reader.settle();
    reader.keepWantedSplit(input);
  }
  DatasetParts parts = reader.parts();
  if (parts.empty()) throw Error("there are no images or videos in {}", input.string());
  return parts;
}

}  // namespace

DatasetParts readFolder(const fs::path& folder, const ReadOptions& options, Purpose purpose) {
  if (purpose == Purpose::pictures) {
    ExportReader reader(FileTree(folder), options, purpose);
    return finishFolder(reader, folder, purpose);
  }
  ExportReader reader(treeAroundFolder(folder, options, purpose), options, purpose);
  reader.followIndexes(reader.indexesInTree());
  reader.recogniseAll();
  reader.readAll();
  reader.keepInside(folder);
  return finishFolder(reader, folder, purpose);
}

DatasetParts readAnnotationFile(const fs::path& file, const ReadOptions& options, Purpose purpose) {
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
  const bool isList = format->role == FormatRole::splitList;
  ExportReader reader(isList ? FileTree(exportAroundList(file)) : treeAroundFile(file, options), options,
                      purpose);
  if (isList) reader.recogniseAll();
  reader.take(*format, document);
  reader.readAll();
  if (isList) reader.keepListed();
  if (!reader.hasAnnotations()) throw Error("{} describes no images with boxes", file.string());
  if (isList) reader.keepOneSource();
  reader.keepWantedSplit(file);
  return reader.parts();
}

DatasetParts readLabelsOfList(const Dataset& list, const ReadOptions& options) {
  FileTree::Paths files;
  for (const ImageEntry& entry : list.entries) {
    if (isFile(entry.file)) files.push_back(entry.file);
  }
  const FileTree::Paths labels = yoloLabelFilesOf(files);
  if (labels.empty()) return {};
  std::ranges::copy(labels, std::back_inserter(files));
  ExportReader reader(FileTree(labels.front().parent_path(), files), options, Purpose::objects);
  reader.recogniseAll();
  reader.readAll();
  reader.refuseStrays();
  if (!reader.hasAnnotations()) return {};
  reader.keepOneSource();
  reader.addUnlabelled();
  DatasetParts parts = reader.parts();
  std::map<fs::path, size_t> places;
  for (const ImageEntry& entry : list.entries) {
    places.emplace(entry.file, places.size());
    if (entry.file.empty())
      parts.front().findings.push_back({Flaw::unreadable, entry.origin + " (not found)"});
  }
  for (Dataset& part : parts)
    std::ranges::stable_sort(part.entries, {}, [&](const ImageEntry& entry) { return places[entry.file]; });
  return parts;
}

}  // namespace cascade
