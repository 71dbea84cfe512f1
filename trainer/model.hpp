#pragma once

#include <filesystem>
#include <memory>

#include "trainer/interface/results.hpp"

namespace cascade {

struct DetectionModel;

/// A cascade, a whole detector or a HOG detector. It never changes, and copies share it.
class Model {
 public:
  /// A cascade in either format, its training folder, a HOG file, "hog:people" or "hog:daimler".
  /// A folder gives its whole detector if it has one, and its cascade.xml gives the cascade alone.
  static Model load(const std::filesystem::path& path);
  /// Writes the file `path` if that ends in .xml, .yml or .yaml, and otherwise a folder, as training does.
  /// A file takes only the cascade of a whole detector.
  /// It replaces a model that it saved before, and other files only with `overwrite`.
  void save(const std::filesystem::path& path, bool overwrite = false) const;

  cv::Size window() const;
  int stageCount() const;  ///< 0 for HOG
  /// The one class that training was asked for, "person" for the built-in models, and otherwise "object".
  const std::string& label() const;
  /// The classes that a whole detector tells apart, and otherwise `label` alone.
  std::vector<std::string> labels() const;
  /// Whether it is a whole detector, and so has a refiner.
  bool isWhole() const;

  /// For the library's own use.
  explicit Model(const DetectionModel& model);
  const DetectionModel& data() const { return *data_; }

 private:
  std::shared_ptr<const DetectionModel> data_;
};

struct TrainResult {
  Model model;
  StopReason reason = StopReason::allStages;
  std::optional<Assessment> assessment;  ///< a recipe's, unless it only exported a finished folder
  std::optional<Validation> validation;  ///< on `TrainOptions::validate`
  Timings timings;
};

}  // namespace cascade
