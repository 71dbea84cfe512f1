#include "samples/augmentation/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/base/geometry.hpp"

namespace cascade {
namespace {

constexpr int thumbnailLength = 1 << 13;

}  // namespace

Likeness::Likeness(const cv::Mat& pixels, uint64_t source) : source_(source), small_(size_t{side} * side) {
  const auto span = [](int cell, int length) {
    return cv::Range(cell * length / side, divideUp((cell + 1) * length, side));
  };
  for (int i = 0; i < side * side; ++i) {
    const cv::Range rows = span(i / side, pixels.rows);
    const cv::Range columns = span(i % side, pixels.cols);
    int64_t sum = 0;
    for (int y = rows.start; y < rows.end; ++y)
      sum += std::accumulate(pixels.ptr(y) + columns.start, pixels.ptr(y) + columns.end, 0);
    small_[i] = static_cast<uint8_t>(sum / rows.size() / columns.size());
  }
  centred_ = thumbnailAt(0, 0, false);
}

Likeness::Thumbnail Likeness::thumbnailAt(int right, int down, bool mirrored) const {
  std::array<int, size_t{cells} * cells> sums{};
  for (int y = 0; y < 3 * cells; ++y) {
    for (int x = 0; x < 3 * cells; ++x)
      sums[y / 3 * cells + (mirrored ? cells - 1 - x / 3 : x / 3)] +=
          small_[(rim + down + y) * side + rim + right + x];
  }
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / sums.size();
  double squares = 1e-6;
  for (const int sum : sums) squares += (sum - mean) * (sum - mean);
  const double scale = thumbnailLength / std::sqrt(squares);
  Thumbnail thumbnail;
  std::ranges::transform(sums, thumbnail.begin(),
                         [&](int sum) { return static_cast<int16_t>((sum - mean) * scale); });
  return thumbnail;
}

NearCopyFinder::NearCopyFinder(const Likeness& original) : source_(original.source_) {
  for (const bool mirrored : {false, true}) {
    for (int down = -Likeness::rim; down <= Likeness::rim; ++down) {
      for (int right = -Likeness::rim; right <= Likeness::rim; ++right)
        shifted_[mirrored ? 1 : 0].push_back(original.thumbnailAt(right, down, mirrored));
    }
  }
}

bool NearCopyFinder::matches(const Likeness& other) const {
  const auto correlates = [&](const Likeness::Thumbnail& own, int percent) {
    return std::inner_product(own.begin(), own.end(), other.centred_.begin(), 0) >=
           thumbnailLength * thumbnailLength / 100 * percent;
  };
  return source_ == other.source_ || std::ranges::any_of(shifted_, [&](const auto& views) {
           return correlates(views[views.size() / 2], 65) &&
                  std::ranges::any_of(views, [&](const auto& view) { return correlates(view, 97); });
         });
}

}  // namespace cascade
