#pragma once

// From a folder or an annotation file to data sets: each file is recognised by the table of formats and read,
// its pictures are found, and the split that is wanted is kept.

#include <set>

#include "samples/formats/format_table.hpp"

namespace cascade {

/// One data set for each format, since each may have its own names for the classes.
using ImageSetParts = std::vector<ImageSet>;

/// Without annotations, its images and videos are taken whole.
ImageSetParts readFolder(const std::filesystem::path& folder, const ReadSettings& options, Purpose purpose);

/// None if it is an info list or in no format, and so may be a plain list.
ImageSetParts readAnnotationFile(const std::filesystem::path& file, const ReadSettings& options,
                                 Purpose purpose);

/// Darknet lists its pictures, and keeps their boxes in files beside them. None if these have no such files.
ImageSetParts readLabelsOfList(const ImageSet& list, const ReadSettings& options);

/// The steps from the files of a tree to data sets. Each kind of path takes some of them, in this order.
class ExportReader {
 public:
  ExportReader(FileTree tree, const ReadSettings& options, Purpose purpose)
      : tree_(std::move(tree)), options_(options), purpose_(purpose) {}

  std::vector<Document> indexesInTree(const std::filesystem::path& folder) const;
  /// Reads the indexes, and takes in the pictures that they name elsewhere, with their labels.
  void followIndexes(std::vector<Document> documents);
  /// Sorts the tree's files by format. Lists of detections count only for objects, and inside `ownFolder`.
  void recogniseAll(const std::filesystem::path& ownFolder = {});
  /// In place of any others of its format.
  void take(const Format& format, std::vector<Document> documents) {
    documents_[&format] = std::move(documents);
  }
  void readAll();
  /// What was taken in from around `folder` counts only as far as it speaks of what is inside.
  void keepInside(const std::filesystem::path& folder);
  /// Leaves what that file describes.
  void keepFrom(const std::filesystem::path& source);
  /// Leaves the pictures that the lists of splits name.
  void keepListed();
  void refuseStrays();
  /// Adds the pictures that no file describes.
  void addUnlabelled();
  /// Leaves one source for each picture.
  void keepOneSource();
  /// The same, and gives each picture its splits.
  void settle();
  void keepWantedSplit(const std::filesystem::path& input);
  /// Throws the first problem of the pictures that are left.
  ImageSetParts parts();

  bool hasAnnotations() const;
  bool hasProblem() const;
  /// Whether an index lists any picture.
  bool hasIndex() const;

 private:
  /// A file in no format.
  struct Stray {
    Document document;
    std::string damage;  ///< why it could not be parsed, if so
  };

  Reading readAs(const Format& format, std::vector<Document>& documents);
  std::set<std::filesystem::path> keysOf(const std::vector<Description>& descriptions) const;

  FileTree tree_;
  const ReadSettings& options_;
  Purpose purpose_;
  std::optional<std::filesystem::path> ownFolder_;  ///< if set, no picture outside it counts as unlabelled
  bool takesUnlabelled_ = false;                    ///< whole, beside the annotated pictures
  std::map<const Format*, std::vector<Document>> documents_;  ///< in the table's order
  std::vector<Stray> strays_;
  std::vector<YoloSettings> indexes_;
  std::vector<Description> listed_;  ///< by indexes and lists of splits
  std::vector<Description> described_;
  std::map<const Format*, std::vector<std::string>> labels_;
  ImageSet common_;  ///< the findings and files of all formats
};

}  // namespace cascade
