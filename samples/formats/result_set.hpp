#pragma once

// The boxes that a detector gave, read from its files and laid on the pictures of a data set.

#include <map>

#include "samples/dataset/image_set.hpp"

namespace cascade {

struct ListedBox {
  cv::Rect2d box;
  bool relative = false;  ///< in shares of the picture's size
  double score = 0;
  int label = 0;  ///< its place among the set's labels
};

/// An entry of the data set, and the frame if that is a video.
using PicturePlace = std::pair<size_t, std::optional<int64_t>>;

struct ResultSet {
  std::string form;                      ///< such as "COCO results"
  std::vector<std::string> labels = {};  ///< those in use. It is just "" where the boxes have none.
  bool namesClasses = false;             ///< or else its one label is merely its word for the object
  std::map<PicturePlace, std::vector<ListedBox>> boxes = {};  ///< each picture's, in the file's order
  std::vector<std::filesystem::path> files = {};
};

}  // namespace cascade
