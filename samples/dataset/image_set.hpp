#pragma once

// Pictures with their boxes, labels and splits, as every input format is read.

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "features/base/resize.hpp"
#include "samples/dataset/findings.hpp"

namespace cascade {

/// Decoded pixels, kept alive by whoever holds a copy of this.
struct Image {
  std::shared_ptr<const void> owner;
  ImageView view;
};

/// With a hash of its pixels, this stands for the file of a picture in memory.
inline constexpr std::string_view memoryPrefix = "memory:";

struct Annotation {
  cv::Rect2d box;
  std::string origin;  ///< file and line, for messages
  std::string label = {};
  bool relative = false;  ///< in shares of the image's size, not pixels
  bool ignored = false;   ///< difficult, or a crowd: neither a positive nor background
};

/// The parts of a data set that a picture belongs to. Where nothing says, it belongs to none.
struct Splits {
  bool train = false;
  bool heldOut = false;  ///< for validation or test

  bool any() const { return train || heldOut; }
  bool operator==(const Splits&) const = default;
  Splits& operator|=(Splits other) { return *this = {train || other.train, heldOut || other.heldOut}; }
};

struct ImageEntry {
  std::string origin;
  std::filesystem::path file;  ///< empty when nothing of that name exists
  bool annotated = false;      ///< if so, `objects` are all that it shows
  std::vector<Annotation> objects = {};
  Size statedSize = {};         ///< what its annotation says, if anything
  Image frame = {};             ///< set for a video's frame, and for a picture in memory
  cv::Mat given = {};           ///< a picture in memory, in its own colours
  bool partlyLabelled = false;  ///< away from its boxes it may show more objects
  int usefulSide = 0;           ///< as a background, it may be shrunk to this longer side; 0 means not at all
  Splits splits = {};
  int bitDepth = 0;           ///< the user's word on a deep file that does not state its own
  int frameStep = 1;          ///< every so many frames of a video are taken
  bool shownUpright = false;  ///< its tool turned it by its EXIF tag, whatever `statedSize` says
  std::string id = {};        ///< its image id in a COCO file
};

/// The labels that numbers stand for. Several files may disagree.
using NumberedLabels = std::vector<std::pair<std::string, std::string>>;

struct ImageSet {
  std::string form;  ///< such as "COCO"
  std::vector<ImageEntry> entries;
  std::vector<std::string> labels = {};  ///< those that it declares, with or without objects
  Findings findings = {};
  std::vector<std::filesystem::path> annotationFiles = {};  ///< with its lists of classes and splits
  NumberedLabels categoryIds = {};                          ///< of its COCO files
  NumberedLabels classNumbers = {};                         ///< of its YOLO files, where something names them
};

/// The same for all entries of one picture, or of one frame of a video.
using PictureKey = std::pair<std::filesystem::path, std::string>;
PictureKey pictureKeyOf(const ImageEntry& entry);

/// One entry for each annotated image, however often it is listed. Otherwise the objects of one listing would
/// be background in another.
ImageSet withBoxesJoined(ImageSet set);

/// Its images and their annotations.
std::vector<std::filesystem::path> filesOf(const ImageSet& set);

/// `asStored` is 8-bit grey or BGR. `unchanged` also keeps a deeper file's bits, and opacity.
enum class Channels : uint8_t { grey, asStored, unchanged };

/// The entry's pixels, valid while it lives. Empty, with a finding, if it is unreadable. Throws if its
/// annotation was made for another size.
cv::Mat decodeEntry(const ImageEntry& entry, Findings& findings, Channels channels = Channels::grey);

}  // namespace cascade
