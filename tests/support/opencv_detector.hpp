#pragma once

// OpenCV's own detectors, which ours must equal.

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "gpu/interface/image_features.hpp"
#include "trainer/detection/grouping.hpp"

namespace cv {
class CascadeClassifier;
struct HOGDescriptor;
}  // namespace cv

namespace cascade {

/// Stock cv::CascadeClassifier.
class OpenCvDetector {
 public:
  /// Throws if OpenCV cannot load `file`.
  explicit OpenCvDetector(const std::filesystem::path& file);

  /// `image` is grey or BGR. The detections have no margins, and come in any order.
  std::vector<WindowGroup> detect(const cv::Mat& image, int minNeighbours = 3,
                                  const PyramidOptions& options = {});

 private:
  std::shared_ptr<cv::CascadeClassifier> classifier_;
};

/// The boxes that it finds with its defaults.
std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours = 3);

/// The two HOG detectors that are compiled into OpenCV, with gamma on.
HogModel peopleDetector();
HogModel daimlerPeopleDetector();

/// Stock cv::HOGDescriptor. In a process, OpenCV keeps the first clipping threshold that it meets.
class OpenCvHog {
 public:
  explicit OpenCvHog(const HogModel& model);
  /// Throws if OpenCV cannot load `file`.
  explicit OpenCvHog(const std::filesystem::path& file);

  void save(const std::filesystem::path& file) const;
  cv::Mat compute(const cv::Mat& image, const HogWindows& windows = {}) const;
  /// The detections have no counts of windows, and on several threads they come in any order.
  std::vector<HogDetection> detect(const cv::Mat& image, const HogSearch& search = {}) const;

 private:
  std::shared_ptr<cv::HOGDescriptor> hog_;
};

}  // namespace cascade
