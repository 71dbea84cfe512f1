#include "trainer/tuning/setting_grid.hpp"

#include <set>

#include "features/base/errors.hpp"
#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

std::vector<double> usualScaleFactors(const Contender& usual) {
  const double own = usual.pyramid().scaleFactor;
  std::vector<double> factors{own};
  for (const double other : {1.1, 1.2, 1.4}) {
    if (std::abs(other - own) > 0.02) factors.push_back(other);
  }
  return factors;
}

std::vector<int> usualWindowCounts(const Contender& usual) {
  const int own = usual.search.windows;
  return {std::max(1, own / 4), own, std::min(mostWindowsAtOnce, 2 * own)};
}

/// In the window's shape, with `scale` times the sides of the object that this share of them is smaller than.
cv::Size boxAtQuantile(const Contender& usual, std::vector<cv::Size> objects, double share, double scale) {
  std::ranges::sort(objects, {}, &cv::Size::area);
  const cv::Size2d object = objects[cvRound(share * static_cast<double>(objects.size() - 1))];
  const cv::Size2d shape = asCvSize(usual.model->window);
  const double factor = scale * std::sqrt(object.area() / shape.area());
  const auto side = [&](double length) {
    return std::clamp<int>(cvRound(factor * length), 1, longestImageSide);
  };
  return {side(shape.width), side(shape.height)};
}

using SizeRange = std::pair<cv::Size, cv::Size>;

/// The smallest windows take most of the time, so the ranges give up more and more of the small objects.
std::vector<SizeRange> usualSizeRanges(const Contender& usual, const std::vector<cv::Size>& objects) {
  const bool hasOwnLimit = usual.pyramid().maxSize.area() > 0;
  const cv::Size largest = hasOwnLimit ? cv::Size() : boxAtQuantile(usual, objects, 1, 1.3);
  std::vector<SizeRange> ranges(1);
  int least = usual.smallestBox().height;
  for (const auto& [share, scale] : {std::pair(0.02, 0.8), {0.2, 0.9}}) {
    const cv::Size box = boxAtQuantile(usual, objects, share, scale);
    if (box.height < 1.15 * least) continue;
    ranges.emplace_back(box, largest);
    least = box.height;
  }
  if (ranges.size() == 1 && !hasOwnLimit && largest.height > least) ranges.emplace_back(cv::Size(), largest);
  return ranges;
}

std::vector<SizeRange> sizeRanges(const Contender& usual, const TuneOptions& options,
                                  const std::vector<cv::Size>& objects) {
  if (options.minSizes.empty() && options.maxSizes.empty()) return usualSizeRanges(usual, objects);
  const auto orOwn = [](const std::vector<cv::Size>& sizes) {
    return sizes.empty() ? std::vector{cv::Size()} : sizes;
  };
  std::vector<SizeRange> ranges;
  for (const cv::Size least : orOwn(options.minSizes)) {
    for (const cv::Size most : orOwn(options.maxSizes)) {
      if (most.empty() || asSize(most).holds(asSize(least))) ranges.emplace_back(least, most);
    }
  }
  if (ranges.empty()) throw UsageError("`min_size` is larger than `max_size`");
  return ranges;
}

}  // namespace

std::vector<DetectOptions> settingGrid(const Contender& usual, const TuneOptions& options,
                                       const std::vector<cv::Size>& objects) {
  const std::vector<double> listedFactors =
      options.scaleFactors.empty() ? usualScaleFactors(usual) : options.scaleFactors;
  const std::set<double> factors(listedFactors.begin(), listedFactors.end());
  std::set<std::optional<int>> windowCounts{std::nullopt};
  if (usual.kind == DetectorKind::whole) {
    const std::vector<int> listed = options.windows.empty() ? usualWindowCounts(usual) : options.windows;
    windowCounts = {listed.begin(), listed.end()};
  }
  const std::vector<SizeRange> ranges = sizeRanges(usual, options, objects);
  if (const size_t count = factors.size() * ranges.size() * windowCounts.size(); count > mostTunedSettings)
    throw UsageError("the lists make {} settings; the limit is {}", count, mostTunedSettings);

  std::vector<DetectOptions> grid;
  for (auto range = ranges.begin(); range != ranges.end(); ++range) {
    if (std::find(ranges.begin(), range, *range) != range) continue;
    for (const double factor : factors) {
      for (const std::optional<int> windows : windowCounts) {
        grid.push_back({.scaleFactor = factor,
                        .minNeighbors = usual.settings.given.minNeighbors,
                        .minSize = range->first,
                        .maxSize = range->second,
                        .windows = windows});
      }
    }
  }
  return grid;
}

bool searchAlike(const Contender& first, const Contender& second) {
  const auto searchOf = [](const Contender& each) {
    const auto& [scaleFactor, minSize, maxSize] = each.pyramid();
    return std::tuple(scaleFactor, minSize, maxSize, each.search.windows);
  };
  return searchOf(first) == searchOf(second);
}

}  // namespace cascade
