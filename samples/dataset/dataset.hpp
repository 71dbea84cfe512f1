#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cascade {

/// How the files of a data set are read.
struct ReadOptions {
  std::vector<std::string> classes = {};  ///< the labels to use; a single one also names the boxes in memory
  std::filesystem::path imageRoot = {};   ///< where to look for images that are not where their list says
  int frameStep = 1;                      ///< every so many frames of a video are taken
  int bitDepth = 0;                       ///< of deep images that do not state theirs; 0 if not known
};

enum class DatasetPart : uint8_t { train, test };

/// Pictures with their boxes: files in any form of docs/inputs.md, pictures in memory, or both. Files are
/// read only when `train` or `validate` needs them.
struct Dataset {
  struct Picture {
    cv::Mat pixels;  ///< grey or BGR
    std::optional<std::vector<cv::Rect>> boxes;
    std::vector<std::string> labels = {};  ///< one for each box, or none
  };

  std::vector<std::filesystem::path> paths = {};
  ReadOptions reading = {};
  std::vector<Picture> pictures = {};
  /// Without one, training takes the train split and validation the others, if the files have splits.
  std::optional<DatasetPart> part = {};

  /// Throws if nothing is at `path`.
  static Dataset open(const std::filesystem::path& path, const ReadOptions& reading = {});
  /// Copies an 8-bit grey, BGR or BGRA image. `boxes` are all the objects that it shows, and `labels` name
  /// the class of each.
  Dataset& add(const cv::Mat& image, const std::vector<cv::Rect>& boxes,
               const std::vector<std::string>& labels = {});
  /// Among positives the whole image is one object, and among negatives it is a background.
  Dataset& add(const cv::Mat& image);
  /// "train", or "test" for the valid and test splits. Using the result throws unless the files have it.
  Dataset split(const std::string& name) const;

  bool empty() const { return paths.empty() && pictures.empty(); }
};

}  // namespace cascade
