#pragma once

#include <filesystem>

#include "features/base/basic_features.hpp"
#include "trainer/model/flat_cascade.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade {

/// What a Model holds: a cascade, perhaps with a whole detector, or else a HOG model.
struct DetectionModel {
  DetectionModel(std::string shownAs, const FinishedModel& model);
  DetectionModel(std::string shownAs, const HogModel& model);

  /// Also gives the cascade the detector's label, if that has only one.
  void setWhole(std::shared_ptr<const WholeDetector> detector);

  std::string name;  ///< for messages and reports
  Size window;
  std::shared_ptr<const FinishedModel> stored;  ///< the cascade as its file has it
  std::shared_ptr<const FlatCascade> cascade;   ///< and as detectors run it
  HogModel hog;
  std::shared_ptr<const WholeDetector> whole;  ///< only beside a cascade, and may be null
  std::filesystem::path file;                  ///< empty if it has none
  std::string manifest;                        ///< the text of its record of training, if it has one
  std::string label = "object";
};

/// Reads a cascade in either format, or the one in a training folder. Throws unless a detector can run it.
FinishedModel readRunnableModel(const std::filesystem::path& path);

/// The file that `path` stands for: itself, or the model in that training folder.
std::filesystem::path modelFileAt(const std::filesystem::path& path);

}  // namespace cascade
