#include "trainer/model/limits.hpp"

#include "features/base/errors.hpp"

namespace cascade {
namespace {

constexpr int shortestSide = 3;
constexpr int longestSide = 1024;

void requireShare(const char* flag, float value) {
  if (value <= 0 || value > 1) throw UsageError("{} is {}; it must be above 0 and at most 1", flag, value);
}

}  // namespace

void requireInRange(const char* flag, int value, int least, int most) {
  if (value < least) throw UsageError("{} is {}; it must be at least {}", flag, value, least);
  if (value > most) throw UsageError("{} is {}; it must be at most {}", flag, value, most);
}

void requireValidWindow(Size window) {
  requireInRange("-w", window.width, shortestSide, longestSide);
  requireInRange("-h", window.height, shortestSide, longestSide);
  if (window.area() > maxWindowArea) {
    throw UsageError("-w {} -h {} makes {} pixels; the limit is {}", window.width, window.height,
                     window.area(), maxWindowArea);
  }
}

void requireTrainable(const ModelParams& params) {
  const Size window = params.features.window;
  requireValidWindow(window);
  if (const int64_t features = FeaturePool(params.features).size(); features > INT32_MAX) {
    throw UsageError("-w {} -h {} makes {} features; stage files can number {}", window.width, window.height,
                     features, INT32_MAX);
  }
  requireShare("-minHitRate", params.boosting.minHitRate);
  requireShare("-maxFalseAlarmRate", params.boosting.maxFalseAlarmRate);
  requireInRange("-maxDepth", params.boosting.maxDepth, 1);
  requireInRange("-maxWeakCount", params.boosting.maxWeakCount, 1);
}

}  // namespace cascade
