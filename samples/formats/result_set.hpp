#pragma once

// The boxes that a detector gave, read from its files and laid on the pictures of a data set.

#include <map>
#include <optional>

#include "samples/dataset/image_set.hpp"

namespace cascade {

struct ListedBox {
  cv::Rect2d box;
  bool relative = false;  ///< in shares of the picture's size
  double score = 0;
  int label = 0;  ///< its place among the labels
};

struct ListedPicture {
  std::string origin;                 ///< file and line, for messages
  std::vector<ListedBox> boxes = {};  ///< in the file's order
  Size statedSize = {};               ///< if the file says
};

/// An entry of the data set, and the frame if that is a video.
using PicturePlace = std::pair<size_t, std::optional<int64_t>>;

struct ResultSet {
  std::vector<std::string> labels;
  bool namesClasses = false;  ///< or else its labels are merely its words for the object
  std::map<PicturePlace, ListedPicture> pictures = {};
  std::vector<std::filesystem::path> files = {};
};

/// Reads a file, or a folder with a file for each picture. `names` may name the classes that it gives as
/// numbers. Throws where a picture or a class could be one of several.
ResultSet readResults(const std::filesystem::path& path, const ImageSet& truth,
                      const std::filesystem::path& names, const Log& log);

}  // namespace cascade
