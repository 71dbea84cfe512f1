#pragma once

#include "trainer/backend/runtime.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/grouping.hpp"
#include "trainer/refiner/refined_detection.hpp"

namespace cascade {

/// DetectOptions with the defaults filled in.
struct DetectSettings {
  PyramidOptions pyramid = {};
  int minNeighbours = usualNeighbours;
  HogSearch hog = {};        ///< for what the two above do not say
  DetectOptions given = {};  ///< for whole detectors, which each have defaults of their own

  bool runsWhole(const DetectionModel& model) const { return model.whole && !given.minNeighbors; }
};

/// Any kind of model, ready to run on a device, from any number of threads.
struct ObjectDetector {
  virtual ~ObjectDetector() = default;

  /// `image` is grey or BGR. The best score comes first.
  virtual std::vector<WindowGroup> detect(const cv::Mat& image, const DetectSettings& settings) = 0;
  virtual void expectImages(size_t /*count*/) {}

  std::string device;
  std::unique_ptr<WindowDetector> windows;  ///< only a cascade's, for figures of its stages
  std::unique_ptr<RefinedDetector> whole;   ///< only where the model has one
};

/// `runtime` must outlive it.
std::unique_ptr<ObjectDetector> makeDetector(const DetectionModel& model, Runtime& runtime);

}  // namespace cascade
