#pragma once

#include <span>
#include <vector>

#include "features/cascade/feature_shape.hpp"
#include "features/cascade/feature_types.hpp"

namespace cascade {

struct FeatureParams {
  FeatureType type = FeatureType::haar;
  Size window{24, 24};
  HaarMode mode = HaarMode::basic;
  /// 2 since OpenCV 3.4.7, and 3 before. Feature numbers are the same for both.
  int threeBandWeight = 2;

  bool hasTilted() const { return type == FeatureType::haar && mode == HaarMode::all; }
  bool operator==(const FeatureParams&) const = default;
};

/// All candidate Haar or LBP features for a window, numbered as opencv_traincascade numbers them. Large
/// windows have tens of millions, so features are worked out from their numbers and never stored.
class FeaturePool {
 public:
  explicit FeaturePool(const FeatureParams& params);

  const FeatureParams& params() const { return params_; }
  int64_t size() const { return firstAtOrigin_.back(); }

  /// Fills `shapes` with the features from number `first` on.
  void list(int64_t first, std::span<FeatureShape> shapes) const;

  FeatureShape shape(int64_t index) const;
  HaarFeature haar(int64_t index) const { return shape(index).haar(params_.threeBandWeight); }
  LbpFeature lbp(int64_t index) const { return shape(index).lbp(); }

 private:
  /// The greatest cell height with which `pattern` fits, or 0.
  int tallestCell(Pattern pattern, int x, int y, int cellWidth) const;
  int64_t countWithCellWidth(int x, int y, int cellWidth) const;

  FeatureParams params_;
  std::vector<Pattern> patterns_;
  std::vector<int64_t> firstAtOrigin_;  ///< indexed by x · height + y, with the total last
};

}  // namespace cascade
