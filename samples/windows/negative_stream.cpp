#include "samples/windows/negative_stream.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

namespace cascade {
namespace {

/// The first position is always taken; a further one only if it leaves a pixel to spare.
int positionCount(int origin, int windowLength, int levelLength) {
  return 1 + std::max(0, levelLength - windowLength - origin - 1) / (windowLength / 2);
}

uint32_t windowCount(Size image, Size window, uint64_t shift, std::vector<VisitLevel>& scratch) {
  listVisitLevels(image, window, shift, scratch);
  return scratch.empty() ? 0 : scratch.back().endOrdinal();
}

/// The area of the union of a few rectangles, each given as left, right, top and bottom.
uint64_t unionArea(const std::set<std::array<int, 4>>& rectangles) {
  std::set<int> xs;
  std::set<int> ys;
  for (const auto& edges : rectangles) {
    xs.insert({edges[0], edges[1]});
    ys.insert({edges[2], edges[3]});
  }
  uint64_t area = 0;
  for (auto x = xs.begin(); std::next(x) != xs.end(); ++x) {
    for (auto y = ys.begin(); std::next(y) != ys.end(); ++y) {
      const auto covers = [&](const auto& edges) {
        return edges[0] <= *x && *x < edges[1] && edges[2] <= *y && *y < edges[3];
      };
      if (std::ranges::any_of(rectangles, covers))
        area += static_cast<uint64_t>(*std::next(x) - *x) * (*std::next(y) - *y);
    }
  }
  return area;
}

}  // namespace

void listVisitLevels(Size image, Size window, uint64_t shift, std::vector<VisitLevel>& levels) {
  levels.clear();
  if (!image.holds(window)) return;
  const int x = std::min(static_cast<int>(shift % window.width), image.width - window.width);
  const int y = std::min(static_cast<int>(shift / window.width), image.height - window.height);

  // Level sizes hang on f32 rounding, and only the first is rounded to nearest.
  const auto width = static_cast<float>(image.width);
  const auto height = static_cast<float>(image.height);
  float scale =
      std::max(static_cast<float>(window.width + x) / width, static_cast<float>(window.height + y) / height);
  float rounding = 0.5F;
  do {
    const Size size{static_cast<int>(scale * width + rounding), static_cast<int>(scale * height + rounding)};
    levels.push_back({size, x, y, positionCount(x, window.width, size.width),
                      positionCount(y, window.height, size.height),
                      levels.empty() ? 0 : levels.back().endOrdinal()});
    scale *= std::numbers::sqrt2_v<float>;
    rounding = 0;
  } while (scale <= 1);
}

WindowPlace placeInVisit(const std::vector<VisitLevel>& levels, Size window, uint32_t ordinal) {
  const VisitLevel& level = *std::ranges::upper_bound(levels, ordinal, {}, &VisitLevel::endOrdinal);
  const auto within = static_cast<int>(ordinal - level.firstOrdinal);
  const Size step = streamStep(window);
  return {0, level.size.width, level.size.height, level.x + within % level.columns * step.width,
          level.y + within / level.columns * step.height};
}

uint64_t distinctWindowCount(Size image, Size window) {
  // Visits share windows only at one level size and one phase, where each covers a rectangle of a lattice.
  const Size step = streamStep(window);
  std::map<std::array<int, 4>, std::set<std::array<int, 4>>> lattices;
  std::vector<VisitLevel> levels;
  for (uint64_t shift = 0; shift < window.area(); ++shift) {
    listVisitLevels(image, window, shift, levels);
    for (const VisitLevel& level : levels) {
      const int column = level.x / step.width;
      const int row = level.y / step.height;
      lattices[{level.size.width, level.size.height, level.x % step.width, level.y % step.height}].insert(
          {column, column + level.columns, row, row + level.rows});
    }
  }
  uint64_t count = 0;
  for (const auto& [lattice, rectangles] : lattices) count += unionArea(rectangles);
  return count;
}

NegativeStream::NegativeStream(std::vector<Size> images, Size window)
    : images_(std::move(images)), window_(window), passStarts_(window.area() + 1) {
  std::map<std::pair<int, int>, uint64_t> sizesBeforeLast;
  for (size_t i = 0; i + 1 < images_.size(); ++i) ++sizesBeforeLast[{images_[i].width, images_[i].height}];
  tbb::parallel_for(size_t{0}, window.area(), [&](size_t pass) {
    std::vector<VisitLevel> scratch;
    uint64_t total = windowsIn((pass + 1) * images_.size() - 1, scratch);
    for (const auto& [size, count] : sizesBeforeLast) {
      total += count * windowCount({size.first, size.second}, window, pass, scratch);
    }
    passStarts_[pass + 1] = total;
  });
  std::partial_sum(passStarts_.begin(), passStarts_.end(), passStarts_.begin());
}

uint32_t NegativeStream::windowsIn(uint64_t visit, std::vector<VisitLevel>& scratch) const {
  return windowCount(images_[visit % images_.size()], window_, shiftOf(visit), scratch);
}

uint64_t NegativeStream::indexOf(StreamPosition position) const {
  const uint64_t pass = position.visit / images_.size();
  uint64_t index = pass / window_.area() * windowsPerCycle() + passStarts_[pass % window_.area()];
  std::vector<VisitLevel> scratch;
  for (uint64_t visit = pass * images_.size(); visit < position.visit; ++visit)
    index += windowsIn(visit, scratch);
  return index + position.ordinal;
}

StreamPosition NegativeStream::positionAt(uint64_t index) const {
  uint64_t rest = index % windowsPerCycle();
  const size_t pass = std::ranges::upper_bound(passStarts_, rest) - passStarts_.begin() - 1;
  rest -= passStarts_[pass];
  std::vector<VisitLevel> scratch;
  for (uint64_t visit = index / windowsPerCycle() * visitsPerCycle() + pass * images_.size();; ++visit) {
    const uint32_t count = windowsIn(visit, scratch);
    if (rest < count) return {visit, static_cast<uint32_t>(rest)};
    rest -= count;
  }
}

WindowPlace NegativeStream::placeOf(StreamPosition position) const {
  const auto image = static_cast<uint32_t>(position.visit % images_.size());
  thread_local std::vector<VisitLevel> levels;
  listVisitLevels(images_[image], window_, shiftOf(position.visit), levels);
  WindowPlace place = placeInVisit(levels, window_, position.ordinal);
  place.image = image;
  return place;
}

}  // namespace cascade
