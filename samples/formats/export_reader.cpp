#include "samples/formats/export_reader.hpp"

#include "samples/formats/export_steps.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/stray_files.hpp"
#include "samples/formats/surroundings.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

FileTree::Paths picturesOf(const std::vector<Description>& descriptions) {
  FileTree::Paths files;
  for (const Description& description : descriptions) {
    if (!description.entry.file.empty()) files.push_back(description.entry.file);
  }
  return files;
}

fs::path asFolder(const fs::path& path) { return (path / ".").lexically_normal(); }

/// An empty YOLO file and an empty caption look the same.
bool isEmptyTextFile(const Description& each) {
  return each.isSidecar && hasExtension(each.source, ".txt") && each.entry.objects.empty() &&
         each.problem.empty();
}

}  // namespace

Reading ExportReader::readAs(const Format& format, std::vector<Document>& documents) {
  Reading reading{tree_, options_, indexes_};
  format.read(documents, reading);
  for (Description& description : reading.found) description.format = &format;
  for (const Document& document : documents) common_.annotationFiles.push_back(document.path());
  std::ranges::move(reading.set.annotationFiles, std::back_inserter(common_.annotationFiles));
  std::ranges::move(reading.set.findings, std::back_inserter(common_.findings));
  std::ranges::move(reading.set.categoryIds, std::back_inserter(common_.categoryIds));
  std::ranges::move(reading.set.classNumbers, std::back_inserter(common_.classNumbers));
  labels_[&format] = std::move(reading.set.labels);
  return reading;
}

std::set<fs::path> ExportReader::keysOf(const std::vector<Description>& descriptions) const {
  std::set<fs::path> keys;
  for (const fs::path& file : picturesOf(descriptions)) keys.insert(tree_.keyOf(file));
  return keys;
}

bool ExportReader::hasAnnotations() const {
  return std::ranges::any_of(described_, [](const Description& each) { return each.entry.annotated; });
}

bool ExportReader::hasIndex() const { return !indexes_.empty() && !picturesOf(listed_).empty(); }

std::vector<Document> ExportReader::indexesInTree(const fs::path& folder) const {
  std::vector<Document> documents;
  for (const fs::path& file : tree_.others()) {
    if (Document document(file);
        mayHoldYoloSettings(file) && isReadable(file) && isYoloIndex(document, tree_))
      documents.push_back(document);
  }
  // One split's folder does not need to know which of several indexes divides the rest.
  const auto isAround = [&](const Document& index) { return !isInside(index.path(), folder); };
  if (hasBareSplitName(plainPath(folder).filename()) && std::ranges::count_if(documents, isAround) > 1)
    std::erase_if(documents, isAround);
  return documents;
}

void ExportReader::followIndexes(std::vector<Document> documents) {
  if (documents.empty()) return;
  Reading reading = readAs(*std::ranges::find(formatTable(), FormatRole::index, &Format::role), documents);
  indexes_ = std::move(reading.indexes);
  listed_ = std::move(reading.found);
  FileTree::Paths parts = picturesOf(listed_);
  std::set<fs::path> labelFolders;
  for (const fs::path& file : sidecarsOf(parts)) labelFolders.insert(asFolder(file.parent_path()));
  std::ranges::copy(labelFolders, std::back_inserter(parts));
  // The boxes may be in another format, or the index may only name the classes.
  if (labelFolders.empty() && indexes_.front().isNamed) parts.push_back(asFolder(rootOf(indexes_.front())));
  tree_.add(parts);
}

void ExportReader::recogniseAll(const fs::path& ownFolder) {
  const FolderTest isOwn(ownFolder);
  for (const fs::path& file : tree_.others()) {
    if (!mayHoldAnnotations(file) || !isFile(file)) continue;
    const bool takesDetections = seeksObjects(purpose_) && (ownFolder.empty() || isOwn(file));
    if (!takesDetections && tree_.imagesOfSidecar(file).empty() && isReadable(file) &&
        wasWrittenAs(file, outputs::detections))
      continue;
    Document document(file);
    try {
      const Format* format = formatOf(document, tree_);
      // A large file is not parsed twice.
      if (format == nullptr || file_size(file) < (1 << 20)) document.forget();
      format == nullptr ? strays_.push_back({document, ""}) : documents_[format].push_back(document);
    } catch (const Error& error) {
      strays_.push_back({Document(file), error.what()});
    }
  }
}

void ExportReader::readAll() {
  for (const bool ofLists : {false, true}) {
    // A list means the pictures that have boxes.
    const std::set<fs::path> described = keysOf(described_);
    MatchOptions matching{options_.imageRoot};
    if (ofLists)
      matching.isPreferred = [&](const fs::path& image) { return described.contains(tree_.keyOf(image)); };
    for (auto& [format, documents] : documents_) {
      if (format->role == FormatRole::index || (format->role == FormatRole::splitList) != ofLists ||
          (ofLists && hasIndex()))
        continue;
      Reading reading = readAs(*format, documents);
      matchPictures(reading.found, tree_, matching);
      // Such as a table with only its head.
      if (reading.found.empty() && !ofLists)
        strays_.push_back({Document(documents.front().path()),
                           fmt::format("{} describes no pictures", documents.front().path().string())});
      std::ranges::move(reading.found, std::back_inserter(ofLists ? listed_ : described_));
    }
  }
  const auto isCaption = [&](const Stray& stray) {
    return hasExtension(stray.document.path(), ".txt") &&
           !tree_.imagesOfSidecar(stray.document.path()).empty();
  };
  if (std::ranges::all_of(described_, isEmptyTextFile) && std::ranges::any_of(strays_, isCaption))
    described_.clear();
}

void ExportReader::keepInside(const fs::path& folder) {
  const FolderTest isOwn(folder);
  const bool hasPictures =
      std::ranges::any_of(tree_.images(), isOwn) || std::ranges::any_of(tree_.videos(), isOwn);
  // The pictures of its own index belong to it, wherever they are.
  if (!std::ranges::any_of(indexes_, isOwn, &YoloSettings::file)) {
    ownFolder_ = folder;
    keepOwnAmongBorrowed(described_, folder, purpose_);
  }
  const bool isPart = isPartOfExport(folder);
  // The user has said that these are backgrounds, and what lies beside them only adds boxes to keep away
  // from.
  takesUnlabelled_ =
      !seeksObjects(purpose_) && !isPart && std::ranges::none_of(described_, isOwn, &Description::source);
  if (hasPictures && !isPart && (described_.empty() || takesUnlabelled_))
    std::erase_if(listed_, [&](const Description& each) { return !isOwn(each.source); });
  std::erase_if(listed_, [&](const Description& each) {
    return !isOwn(each.source) && !isOwn(each.entry.file) && (hasPictures || each.entry.file.empty());
  });
  const auto isInOtherHalf = [&](const fs::path& file) {
    return hasFolderWord(plainPath(folder), imageFolderWords) ||
           (isPart && hasFolderWord(*tree_.folderOf(file).begin(), labelFolderWords));
  };
  std::erase_if(strays_, [&](const Stray& stray) {
    const fs::path& file = stray.document.path();
    return !isOwn(file) && !(hasPictures && described_.empty() && isInOtherHalf(file));
  });
}

bool ExportReader::hasProblem() const {
  return !std::ranges::all_of(described_, &std::string::empty, &Description::problem);
}

void ExportReader::keepFrom(const fs::path& source) {
  std::erase_if(described_, [&](const Description& each) { return each.source != source; });
}

void ExportReader::keepListed() {
  const std::set<fs::path> listed = keysOf(listed_);
  std::erase_if(described_,
                [&](const Description& each) { return !listed.contains(tree_.keyOf(each.entry.file)); });
}

void ExportReader::refuseStrays() {
  const std::set<fs::path> described = keysOf(described_);
  std::set<fs::path> labelledFolders;
  for (const fs::path& key : described) labelledFolders.insert(key.parent_path());
  // Where some pictures have boxes, the others are not used, so only those among them are worth an error.
  const auto lacksBoxes = [&](const fs::path& image) {
    const fs::path key = tree_.keyOf(image);
    return described.empty() ? !ownFolder_ || isInside(image, *ownFolder_)
                             : !described.contains(key) && labelledFolders.contains(key.parent_path());
  };
  const StrayContext context{tree_, lacksBoxes, !described.empty()};
  for (auto& [document, damage] : strays_) {
    // A file that cannot be opened may be a picture's labels.
    if (!isReadable(document.path()) && !tree_.imagesOfSidecar(document.path()).empty())
      throw Error("{}", damage);
    if (isReadable(document.path())) refuseIfAnnotation(document, damage, context);
    document.forget();
  }
}

void ExportReader::addUnlabelled() {
  const std::set<fs::path> described = keysOf(described_);
  const bool skipsMasks = hasAnnotations();
  FileTree::Paths files = tree_.images();
  std::ranges::copy(tree_.videos(), std::back_inserter(files));
  const FolderTest isInOwnFolder(ownFolder_.value_or(""));
  for (const fs::path& file : files) {
    const bool isMask = skipsMasks && file.parent_path().filename().native().starts_with("Segmentation");
    const bool isOwn = !ownFolder_ || isInOwnFolder(file);
    if (isOwn && !isMask && (described.empty() || !described.contains(tree_.keyOf(file))))
      described_.push_back({{file.string(), file}});
  }
}

void ExportReader::keepOneSource() { keepOneSourceEach(described_, tree_, options_.classes); }

void ExportReader::settle() {
  splitByNames(described_, tree_, ownFolder_.value_or(tree_.top()));
  if (hasAnnotations()) keepOneSource();
  splitByLists(described_, listed_, indexes_, tree_);
  // A listed picture or folder that is not there.
  std::ranges::copy_if(listed_, std::back_inserter(described_), [](const Description& each) {
    return !each.problem.empty() || (each.entry.file.empty() && each.format->role == FormatRole::index);
  });
}

void ExportReader::keepWantedSplit(const fs::path& input) {
  if (takesUnlabelled_) return;
  dropOriginalsOfSplits(described_);
  keepSplit(described_, purpose_, options_, input, common_.findings);
}

ImageSetParts ExportReader::parts() {
  const bool isPlain = !hasAnnotations();
  std::map<const Format*, ImageSet> byFormat;
  for (Description& each : described_) {
    // The labels of a missing picture are only counted.
    if (!each.problem.empty() && !(each.isSidecar && each.entry.file.empty()))
      throw Error("{}", each.problem);
    if (each.entry.annotated || isPlain || (takesUnlabelled_ && !each.entry.file.empty())) {
      byFormat[each.entry.annotated ? each.format : nullptr].entries.push_back(std::move(each.entry));
    } else if (each.entry.file.empty()) {
      common_.findings.push_back({Flaw::unreadable, fmt::format("{} (not found)", each.entry.origin)});
    } else {
      common_.findings.push_back({Flaw::unlabelled, each.entry.file.string()});
    }
  }
  ImageSetParts parts;
  for (auto& [format, part] : byFormat) {
    part.form = format == nullptr ? "folder" : format->name;
    part.labels = labels_[format];
    // By picture, so that the same boxes give the same model in every format. A list has an order of its own.
    if (part.form != infoListName) {
      std::ranges::stable_sort(part.entries, {}, [](const ImageEntry& entry) -> const std::string& {
        return entry.file.native();
      });
    }
    parts.push_back(std::move(part));
  }
  if (parts.empty()) return parts;
  parts.front().findings = std::move(common_.findings);
  parts.front().annotationFiles = std::move(common_.annotationFiles);
  parts.front().categoryIds = std::move(common_.categoryIds);
  parts.front().classNumbers = std::move(common_.classNumbers);
  return parts;
}

}  // namespace cascade
