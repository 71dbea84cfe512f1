#pragma once

// What a refiner learns from: pictures in an engine's memory, their objects, and the cascade's windows.

#include "samples/windows/picture_labels.hpp"
#include "trainer/refiner/crop_pyramid.hpp"
#include "trainer/refiner/scored_boxes.hpp"

namespace cascade {

struct TrainingScene {
  std::vector<PlacedPicture> levels;  ///< halved again and again
  PictureLabels labels = {};
  std::vector<int> classes = {};  ///< of `labels.objects`
  /// The best windows of the cascade of proposals, suppressed, whether or not its last stage passes them. A
  /// cut-out has none.
  std::vector<ScoredBox> windows = {};
  bool isHeldOut = false;
  /// It shows one object, with its surroundings unless it is a crop. A crop is pasted on other scenes.
  bool isCutOut = false;
  bool isCrop = false;

  cv::Size size() const { return levels.front().size; }
};

/// A box in one of the scenes.
struct SceneBox {
  size_t scene = 0;
  cv::Rect2f box;
};

/// How crops are varied in training.
struct CropVariation {
  double rotation = 0;  ///< in degrees
  bool quarterTurns = false;
  double lighting = 0;
  double noise = 0;
};

}  // namespace cascade
