#pragma once

#include "trainer/checks/check_context.hpp"

namespace cascade {

/// What HOG makes of one cascade's detections.
struct Reranking {
  Curve curve;
  int bestNeighbours = 0;
  CurvePoint before;                    ///< the cascade alone, at that setting
  CurvePoint after;                     ///< the fewest false positives with as many hits
  std::vector<GalleryItem> unlabelled;  ///< false positives that HOG takes for objects, the surest first
  Gallery gallery;                      ///< of the first of them
};

struct SecondOpinion {
  HogModel model;
  Curve alone = {};
  std::vector<Reranking> models = {};
};

SecondOpinion askHog(const HogModel& model, const CheckContext& context);

}  // namespace cascade
