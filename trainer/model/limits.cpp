#include "trainer/model/limits.hpp"

#include "features/base/errors.hpp"

namespace cascade {
namespace {

constexpr Range sides{3, 1024};

void requireShare(const char* name, float value) {
  if (value <= 0 || value > 1) throw UsageError("`{}` is {}; it must be above 0 and at most 1", name, value);
}

}  // namespace

void requireInRange(const std::string& name, double value, Range range) {
  if (value >= range.least && value <= range.most) return;
  if (range.most == Range().most && value < range.least)
    throw UsageError("`{}` is {}; it must be at least {}", name, value, range.least);
  throw UsageError("`{}` is {}; it must be from {} to {}", name, value, range.least, range.most);
}

void requireValidWindow(Size window) {
  requireInRange("width", window.width, sides);
  requireInRange("height", window.height, sides);
  if (window.area() > maxWindowArea) {
    throw UsageError("`width` {} `height` {} makes {} pixels; the limit is {}", window.width, window.height,
                     window.area(), maxWindowArea);
  }
}

void requireTrainable(const ModelParams& params) {
  const Size window = params.features.window;
  requireValidWindow(window);
  if (const int64_t features = FeaturePool(params.features).size(); features > INT32_MAX) {
    throw UsageError("`width` {} `height` {} makes {} features; stage files can number {}", window.width,
                     window.height, features, INT32_MAX);
  }
  requireShare("min_hit_rate", params.boosting.minHitRate);
  requireShare("max_false_alarm_rate", params.boosting.maxFalseAlarmRate);
  requireInRange("max_depth", params.boosting.maxDepth, {1});
  requireInRange("max_weak_count", params.boosting.maxWeakCount, {1});
}

}  // namespace cascade
