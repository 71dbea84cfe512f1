#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "features/network/network_engine.hpp"
#include "trainer/detection/grouping.hpp"
#include "trainer/interface/options.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade {

/// The detector's own settings, with those of `options` that were given.
SearchSettings searchWith(const WholeDetector& detector, const DetectOptions& options);

/// What each part of a whole detector makes of a picture. Every box is without the window's margin, lies in
/// the picture, and has its `ownScore` from 0 to 1. The best come first, but in `corrected`.
struct DetectionSteps {
  std::vector<WindowGroup> passed;      ///< all windows that pass the cascade of proposals
  std::vector<WindowGroup> chosen;      ///< those that the refiner looks at
  std::vector<WindowGroup> corrected;   ///< for each of those, the box, score and label of its first look
  std::vector<WindowGroup> detections;  ///< after the second look and suppression
};

/// Runs a whole detector on a device, from any number of threads. Every device gives the same results.
/// A lower `minScore` only adds detections.
class RefinedDetector {
 public:
  RefinedDetector(std::shared_ptr<const WholeDetector> model, const DetectorMaker& makeDetector,
                  NetworkHost withNetworks);
  ~RefinedDetector();

  /// `image` is grey or BGR.
  std::vector<WindowGroup> detect(const cv::Mat& image, const SearchSettings& search);
  DetectionSteps trace(const cv::Mat& image, const SearchSettings& search);
  /// Without the refiner: the best `search.windows` windows, suppressed as final boxes are. Their scores are
  /// no probabilities, and all have the first label.
  std::vector<WindowGroup> scoredWindows(const cv::Mat& image, const SearchSettings& search);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cascade
