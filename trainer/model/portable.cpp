#include "trainer/model/portable.hpp"

#include <algorithm>

#include "features/base/errors.hpp"

namespace cascade {
namespace {

/// OpenMV keeps thresholds in 16 bits, of which 12 follow the point.
constexpr float portableRange = 7.99F;
/// It forms a window's variance times the square of its pixels in 32 bits, and skips variances under 2,500.
constexpr size_t mostPortablePixels = 1310;
/// It keeps a box's place and size in signed bytes.
constexpr int longestPortableSide = 127;

bool isPortable(Size window) {
  return window.area() <= mostPortablePixels && std::max(window.width, window.height) <= longestPortableSide;
}

}  // namespace

void requirePortableWindow(Size window) {
  if (isPortable(window)) return;
  throw UsageError(
      "a window of {}x{} overflows OpenMV's arithmetic. With `portable` it may have {} pixels, and {} a "
      "side: lower `width` and `height`",
      window.width, window.height, mostPortablePixels, longestPortableSide);
}

Size shrunkToPortable(Size window) {
  Size shrunk = window;
  for (int percent = 99; !isPortable(shrunk) && percent > 0; --percent)
    shrunk = {std::max(3, window.width * percent / 100), std::max(3, window.height * percent / 100)};
  return shrunk;
}

void requirePortableParams(const ModelParams& params) {
  const auto& [features, boosting] = params;
  if (features.type != FeatureType::haar) throw UsageError("`portable` needs `feature_type` HAAR");
  if (features.hasTilted()) throw UsageError("`portable` rules out `mode` ALL, which has tilted features");
  if (features.threeBandWeight == 2)
    throw UsageError("`portable` rules out `three_band_weight` 2, with which features do not sum to zero");
  if (boosting.maxDepth > 1) throw UsageError("`portable` needs `max_depth` 1");
  if (boosting.maxWeakCount > mostPortableStumps)
    throw UsageError("`max_weak_count` is {}; with `portable` it must be at most {}", boosting.maxWeakCount,
                     mostPortableStumps);
}

std::string whyNotPortable(const FinishedModel& model) {
  if (model.params.features.type != FeatureType::haar) return "it is LBP";
  if (std::ranges::any_of(model.features, [](const Feature& feature) { return feature.haar.tilted; }))
    return "it has tilted features";
  if (!isZeroSum(model)) return "its features do not sum to zero";
  for (const Stage& stage : model.stages) {
    if (std::ssize(stage.trees) > mostPortableStumps)
      return fmt::format("a stage has {} trees", stage.trees.size());
    for (const Tree& tree : stage.trees) {
      if (tree.nodes.size() > 1) return "its trees are not stumps";
      if (std::abs(tree.nodes[0].split.threshold) > portableRange) return "a stump's threshold is past 8";
    }
  }
  return "";
}

void fitPortableRange(Stage& stage) {
  for (Tree& tree : stage.trees) {
    // Only a window that is flat but for its rim can have such a value.
    float& threshold = tree.nodes[0].split.threshold;
    threshold = std::clamp(threshold, -portableRange, portableRange);
  }
  while (std::abs(stage.threshold) > portableRange) {
    stage.threshold /= 2;
    for (Tree& tree : stage.trees) {
      for (double& leaf : tree.leaves) leaf /= 2;
    }
  }
}

}  // namespace cascade
