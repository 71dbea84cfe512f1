#pragma once

#include "samples/formats/result_set.hpp"
#include "trainer/validation/curve.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {

enum class DetectorKind : uint8_t { cascade, hog, whole, results };

/// The label of a detection whose class the user did not choose.
inline constexpr int unchosenClass = -2;

/// One of the detectors that a validation measures: a model with its settings, or boxes from a file.
struct Contender {
  Contender(const DetectionModel& toRun, const DetectSettings& given);
  /// Without `minScore`, probabilities are cut at 0.5, and other scores not at all.
  Contender(std::string shownAs, ResultSet listed, std::optional<double> minScore);

  std::string name;
  DetectorKind kind = DetectorKind::results;
  std::shared_ptr<const DetectionModel> model;  ///< null for results
  std::shared_ptr<const ResultSet> results;
  DetectSettings settings;
  SearchSettings search;  ///< only a whole detector's
  Cutoff cutoff;
  std::vector<std::string> labels;  ///< empty unless it tells classes apart
  std::vector<int> classOfLabel;    ///< from `assignClasses`; empty if all its boxes have class 0

  TunedBy tunedBy() const { return cutoff.minScore ? TunedBy::score : TunedBy::neighbours; }
  const PyramidOptions& pyramid() const {
    return kind == DetectorKind::whole ? search.pyramid : settings.pyramid;
  }
  /// Whether a refiner has a part in its boxes.
  bool refines() const { return kind == DetectorKind::whole && !settings.given.noRefiner; }
  /// The smallest box that its model gives, or an even start for a table of sizes.
  Size smallestBox() const;

  /// The truth's class for one of its labels.
  int classOf(int label) const { return classOfLabel.empty() ? 0 : classOfLabel[label]; }
  /// With that, or `unchosenClass`, in place of each label.
  std::vector<WindowGroup> inClasses(std::vector<WindowGroup> detections) const;
  /// The same, without those of unchosen classes.
  std::vector<WindowGroup> scored(std::vector<WindowGroup> detections) const;
  /// What its model finds at the laxest setting, ready to be matched. `image` is grey or BGR.
  std::vector<WindowGroup> detectAll(ObjectDetector& detector, const cv::Mat& image) const;
};

/// Decides which classes the set tells apart, and which of them each contender's labels stand for. Labels
/// count only if the truth has some, and every contender tells classes apart. Throws if they have none in
/// common.
void assignClasses(std::span<Contender> contenders, ValidationSet& set, const Log& log);

}  // namespace cascade
