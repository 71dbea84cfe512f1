#pragma once

// The only code that includes OpenCV's objdetect, which OpenCV 5 moves to another module.

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "trainer/detection/grouping.hpp"

namespace cv {
class CascadeClassifier;
}

namespace cascade {

/// Stock cv::CascadeClassifier.
class OpenCvDetector {
 public:
  /// Throws if OpenCV cannot load `file`.
  explicit OpenCvDetector(const std::filesystem::path& file);

  /// `image` is grey or BGR. The detections have no margins, and come in any order.
  std::vector<Detection> detect(const cv::Mat& image, int minNeighbours = 3,
                                const PyramidOptions& options = {});

 private:
  std::shared_ptr<cv::CascadeClassifier> classifier_;
};

/// The boxes that it finds with its defaults.
std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours = 3);

}  // namespace cascade
