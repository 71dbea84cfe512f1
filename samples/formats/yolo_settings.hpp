#pragma once

// The files that describe a YOLO set as a whole: Ultralytics' data.yaml, Darknet's obj.data, and lists of
// names.

#include <map>
#include <optional>
#include <span>

#include "samples/dataset/image_set.hpp"

namespace cascade {

/// What the lines of a label file hold that are longer than a box.
enum class LongLines : uint8_t { polygons, boxesWithKeypoints };

struct ClassNames {
  std::map<double, std::string> byNumber;
  std::filesystem::path file;
  std::optional<LongLines> shapes;  ///< if the file says

  /// A class without a name goes by its number. Throws if there is no such class.
  std::string labelOf(double number, const std::string& origin) const;
};

/// A folder of pictures, or a list of them.
struct SplitSource {
  Splits splits;
  std::string path;  ///< as the file spells it
  std::string origin;
};

struct YoloSettings {
  std::filesystem::path file;
  ClassNames names;
  std::string root;  ///< what the sources' paths are relative to
  std::vector<SplitSource> sources;
  bool isNamed = false;  ///< by the user, rather than found in a folder
};

bool mayHoldYoloSettings(const std::filesystem::path& file);
/// All but `file` is empty if it is YAML of another kind.
YoloSettings readYoloSettings(const std::filesystem::path& file);

/// The folder that the index's `path` names, or else its own.
std::filesystem::path rootOf(const YoloSettings& index);

/// Settings, or a list with a name a line.
bool mayNameClasses(const std::filesystem::path& file);
ClassNames classNamesIn(const std::filesystem::path& file);

/// A path in such a file is often another machine's, or relative to a program's folder. These are its ends
/// below `folder`, the longest first, as long as they keep the word for its split.
std::vector<std::filesystem::path> tailsBelow(const std::filesystem::path& folder,
                                              const std::filesystem::path& path);

/// A YOLO line with more than a box is a polygon, or a box with keypoints. Most sets do not say which.
/// Each line is the numbers after its class. Nothing if the lines can be read both ways.
std::optional<LongLines> kindOfLongLines(std::span<const std::vector<double>> lines);

}  // namespace cascade
