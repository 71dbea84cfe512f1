#include "features/cascade/feature_pool.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace cascade {
namespace {

constexpr size_t patternCount = static_cast<size_t>(Pattern::lbp) + 1;

std::vector<Pattern> patternsOf(const FeatureParams& params) {
  using enum Pattern;
  if (params.type == FeatureType::lbp) return {lbp};
  if (params.mode == HaarMode::basic) return {twoAcross, twoDown, threeAcross, threeDown, checker};
  const Pattern last = params.mode == HaarMode::core ? centre : tiltedFourDown;
  std::vector<Pattern> patterns;
  for (int i = 0; i <= static_cast<int>(last); ++i) patterns.push_back(static_cast<Pattern>(i));
  return patterns;
}

}  // namespace

FeaturePool::FeaturePool(const FeatureParams& params)
    : params_(params), patterns_(patternsOf(params)), firstAtOrigin_{0} {
  for (int x = 0; x < params.window.width; ++x) {
    for (int y = 0; y < params.window.height; ++y) {
      int64_t total = firstAtOrigin_.back();
      for (int cellWidth = 1; x + cellWidth <= params.window.width; ++cellWidth) {
        total += countWithCellWidth(x, y, cellWidth);
      }
      firstAtOrigin_.push_back(total);
    }
  }
}

int FeaturePool::tallestCell(Pattern pattern, int x, int y, int cellWidth) const {
  const Footprint span = footprint(pattern);
  const int width = span.across * cellWidth;
  if (x + width > params_.window.width) return 0;
  const int below = params_.window.height - y;
  return std::max(0, span.tilted ? std::min(x, below - width) : below) / span.down;
}

int64_t FeaturePool::countWithCellWidth(int x, int y, int cellWidth) const {
  int64_t count = 0;
  for (const Pattern pattern : patterns_) count += tallestCell(pattern, x, y, cellWidth);
  return count;
}

void FeaturePool::list(int64_t first, std::span<FeatureShape> shapes) const {
  if (first < 0 || first + std::ssize(shapes) > size())
    throw std::out_of_range("no such feature in the pool");
  auto origin = std::ranges::upper_bound(firstAtOrigin_, first) - firstAtOrigin_.begin() - 1;
  int64_t toSkip = first - firstAtOrigin_[origin];
  for (auto out = shapes.begin(); out != shapes.end(); ++origin) {
    const auto x = static_cast<uint16_t>(origin / params_.window.height);
    const auto y = static_cast<uint16_t>(origin % params_.window.height);
    for (int cellWidth = 1; x + cellWidth <= params_.window.width; ++cellWidth) {
      std::array<int, patternCount> tallest{};
      int64_t count = 0;
      for (size_t i = 0; i < patterns_.size(); ++i)
        count += tallest[i] = tallestCell(patterns_[i], x, y, cellWidth);
      if (toSkip >= count) {
        toSkip -= count;
        continue;
      }
      for (uint16_t cellHeight = 1; count > 0; ++cellHeight) {
        for (size_t i = 0; i < patterns_.size(); ++i) {
          if (cellHeight > tallest[i]) continue;
          --count;
          if (toSkip > 0) {
            --toSkip;
            continue;
          }
          *out++ = {x, y, static_cast<uint16_t>(cellWidth), cellHeight, patterns_[i]};
          if (out == shapes.end()) return;
        }
      }
    }
  }
}

FeatureShape FeaturePool::shape(int64_t index) const {
  FeatureShape found;
  list(index, {&found, 1});
  return found;
}

}  // namespace cascade
