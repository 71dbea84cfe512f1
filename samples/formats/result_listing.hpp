#pragma once

// A detector's results as its files spell them, and the steps that lay them on a data set.

#include "samples/formats/document.hpp"
#include "samples/formats/result_set.hpp"

namespace cascade {

inline constexpr size_t mostResultLabels = 2000;

/// How results name their pictures.
enum class PictureNaming : uint8_t {
  path,
  stem,     ///< a path without the picture's extension, as a label file has it
  imageId,  ///< the truth's id in COCO, or the stem of the picture's name
};

/// What the labels of results are.
enum class LabelKind : uint8_t { name, categoryId, classNumber };

struct NamedPicture : ListedPicture {
  std::string name = {};
  std::string problem = {};  ///< an error, if the picture is one of the data set's
};

struct ResultListing {
  std::filesystem::path path;
  std::string form = {};  ///< such as "COCO results"
  PictureNaming naming = PictureNaming::path;
  LabelKind labelKind = LabelKind::name;
  std::vector<NamedPicture> pictures = {};
  std::vector<std::string> labels = {};    ///< those in use
  std::vector<std::string> declared = {};  ///< the names of all classes that the detector has, if known
  std::vector<std::filesystem::path> files = {};

  /// The one of that name, which is added if it is new.
  NamedPicture& picture(const std::string& name, const std::string& origin);
  void add(NamedPicture& picture, ListedBox box, const std::string& label, const std::string& origin);

  std::map<std::string, size_t> placeOfName = {};
  std::map<std::string, int> placeOfSpelling = {};
};

// The readers, which lie with those of each format's annotations. One that returns false has read nothing.
bool listCocoResults(Document& document, ResultListing& listing);
bool listTableResults(Document& document, ResultListing& listing);
void listVocResults(Document& document, NamedPicture& picture, ResultListing& listing);
void listYoloResults(Document& document, NamedPicture& picture, ResultListing& listing);
/// Throws if the lines that were read make more sense with the confidence before the box.
void requireYoloOrder(const ResultListing& listing);

/// For each of its pictures, the one of `truth` that it means, if any.
std::vector<std::optional<PicturePlace>> placeResults(const ResultListing& listing, const ImageSet& truth,
                                                      const Log& log);

/// Turns its labels into names, as far as something names them.
void nameResultClasses(ResultListing& listing, const ImageSet& truth, const std::filesystem::path& names);

}  // namespace cascade
