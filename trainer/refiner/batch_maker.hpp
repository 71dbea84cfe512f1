#pragma once

#include "features/network/network_learner.hpp"
#include "trainer/refiner/false_alarms.hpp"

namespace cascade {

/// In training, a box's edges are measured from those of the window, and multiplied by this.
inline constexpr float edgeGain = 8;

/// Draws the crops that a refiner is trained on: objects, near misses, and the cascade's false alarms.
class BatchMaker {
 public:
  /// `model`, of whose refiner only the shape counts, and `scenes` must outlive this.
  BatchMaker(const WholeDetector& model, std::span<const TrainingScene> scenes, CropVariation variation);

  /// Lets it draw from the held-out scenes too.
  void addHeldOut() { addScenes(true); }
  FalseAlarms& falseAlarms() { return falseAlarms_; }

  void fill(Batch& batch, const Random& stream) const;
  /// A scene that is a crop, unvaried but for its backdrop.
  CropPlan pasted(const TrainingScene& crop, Random random) const;

 private:
  /// A box in a scene that is turned, and perhaps mirrored, about the box's centre.
  struct View;
  /// How far a view is from its box: in shares of its sides, and as the logarithm of a factor on its size.
  struct Straying {
    double shift = 0;
    double scale = 0;
  };

  void addScenes(bool heldOut);
  SceneBox drawObject(Random& random) const;
  SceneBox drawFalseAlarm(Random& random) const;
  View viewOf(SceneBox place, Straying most, Random& random) const;
  View objectView(Random& random) const;
  View nearMissView(Random& random) const;
  View falseAlarmView(Random& random) const;
  Target targetOf(const View& view) const;
  CropSource sourceOf(const View& view, cv::Rect2f shown, int moreHalvings) const;
  CropPlan planOf(const View& view, Random& random) const;
  Lighting drawLighting(Random& random) const;

  const WholeDetector& model_;
  std::span<const TrainingScene> scenes_;
  CropVariation variation_;
  std::vector<std::vector<SceneBox>> objects_;  ///< of each class
  std::vector<double> classBounds_;             ///< the running sum of the classes' weights
  double objectCount_ = 0, cropCount_ = 0;
  std::vector<size_t> wholeScenes_;
  FalseAlarms falseAlarms_;
};

}  // namespace cascade
