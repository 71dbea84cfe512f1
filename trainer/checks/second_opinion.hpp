#pragma once

#include "trainer/checks/check_context.hpp"

namespace cascade {

/// What HOG makes of one model's detections.
struct Reranking {
  Curve curve;
  Cutoff best;
  CurvePoint before;                    ///< the model alone, at that setting
  CurvePoint after;                     ///< the fewest false positives with as many hits
  std::vector<GalleryItem> unlabelled;  ///< false positives that HOG takes for objects, the surest first
  Gallery gallery;                      ///< of the first of them
};

struct SecondOpinion {
  HogModel model;
  Curve alone = {};
  std::vector<Reranking> models = {};  ///< that of results is empty
};

SecondOpinion askHog(const HogModel& model, const CheckContext& context);

}  // namespace cascade
