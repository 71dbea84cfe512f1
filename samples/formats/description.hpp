#pragma once

// What the readers of formats give. They say which picture a file names, and leave finding it to
// `matchPictures`, so that all formats find pictures in one way.

#include "samples/formats/document.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/read_settings.hpp"
#include "samples/formats/yolo_settings.hpp"

namespace cascade {

struct Format;

/// What one annotation file says of one picture.
struct Description {
  ImageEntry entry;  ///< a reader that sets its `file` leaves `name` empty
  std::filesystem::path source = {};
  std::string name = {};             ///< of the picture, as the source spells it
  std::string formerName = {};       ///< tried if no picture has `name`
  std::string folderHint = {};       ///< tells pictures of one name apart
  std::string problem = {};          ///< an error, unless the picture's split is not used
  std::filesystem::path rival = {};  ///< another picture that suits it as well
  bool leadsToPicture = false;       ///< the name does, as it is written
  bool isSidecar = false;            ///< the source is named after the picture
  bool unlisted = false;             ///< its data set has lists of splits, and none has it
  const Format* format = nullptr;

  /// The annotation file, or the folder of sidecars, that it came with.
  std::string group() const { return (isSidecar ? source.parent_path() : source).native(); }
};

/// One format's reader at work on a folder.
struct Reading {
  const FileTree& tree;
  const ReadSettings& options;
  std::vector<YoloSettings> indexes = {};
  std::vector<Description> found = {};
  ImageSet set = {};  ///< for all but the entries

  /// A picture that a file of many pictures names at `origin`.
  Description& addNamed(const std::string& name, const Document& source, const std::string& origin);
  /// The picture of a file of its own, which may state the picture's name.
  Description& addSidecar(const Document& source, const std::string& statedName = "");
};

/// Whichever corners come first.
inline cv::Rect2d boxBetween(double x1, double y1, double x2, double y2) {
  return {cv::Point2d(x1, y1), cv::Point2d(x2, y2)};
}
/// The bounding box of points given as x, y, x, y and so on. Empty if there are none.
cv::Rect2d boundsOf(std::span<const double> coordinates);
/// The bounding box of a box that is turned about its centre.
cv::Rect2d boundsOfTurned(cv::Rect2d box, double degrees);

size_t countNumbers(std::span<const std::string_view> words);
/// A label file's lines, without a title or a row of column names at the top.
std::vector<TextLine> linesAfterTitle(std::vector<TextLine> lines);

}  // namespace cascade
