#include "trainer/validation/depth_map.hpp"

#include <algorithm>

namespace cascade {

std::vector<size_t> DepthMap::survivorCounts() const {
  // Neighbours mostly have one depth, and would wait for each other at a single counter.
  constexpr size_t copies = 4;
  std::vector<size_t> counts(copies * (stageCount_ + 1 - skippedWindow));
  for (size_t i = 0; i < depths_.size(); ++i) ++counts[copies * (depths_[i] - skippedWindow) + i % copies];
  std::vector<size_t> survivors(stageCount_ + 1);
  size_t total = 0;
  for (int depth = stageCount_; depth >= 0; --depth) {
    for (size_t copy = 0; copy < copies; ++copy) total += counts[copies * (depth - skippedWindow) + copy];
    survivors[depth] = total;
  }
  return survivors;
}

ObjectWindows DepthMap::windowsOn(Rect object, double leastOverlap) const {
  ObjectWindows found;
  for (const DetectionLevel& level : plan_.levels) {
    if (overlap({object.x, object.y, level.box.width, level.box.height}, object) < leastOverlap) continue;
    const auto reach = [&](int start, int length, int box, ScanAxis axis) {
      const double pitch = static_cast<double>(level.scale) * axis.step;
      const double slack = box - leastOverlap * std::max(box, length);
      return std::pair(std::max(0, static_cast<int>((start - slack) / pitch) - 1),
                       std::min(axis.count, static_cast<int>((start + length - box + slack) / pitch) + 2));
    };
    const auto [firstRow, endRow] = reach(object.y, object.height, level.box.height, level.grid.y);
    const auto [firstColumn, endColumn] = reach(object.x, object.width, level.box.width, level.grid.x);
    for (int row = firstRow; row < endRow; ++row) {
      for (int column = firstColumn; column < endColumn; ++column) {
        const Depth depth =
            depths_[level.firstWindow + static_cast<size_t>(row) * level.grid.x.count + column];
        if (depth <= found.deepest && depth < stageCount_) continue;
        if (overlap(level.boxAt(column, row), object) < leastOverlap) continue;
        found = {depth, found.passing + (depth == stageCount_ ? 1 : 0)};
      }
    }
  }
  return found;
}

std::vector<Detection> DepthMap::windowsPassing(int stages) const {
  std::vector<WindowHit> hits;
  for (int number = 0; number < std::ssize(plan_.levels); ++number) {
    const ScanGrid& grid = plan_.levels[number].grid;
    const std::span<const Depth> depths =
        depths_.subspan(plan_.levels[number].firstWindow, grid.windowCount());
    for (size_t i = 0; i < depths.size(); ++i) {
      if (depths[i] >= stages)
        hits.push_back({number, static_cast<int>(i / grid.x.count), static_cast<int>(i % grid.x.count),
                        static_cast<float>(depths[i])});
    }
  }
  return windowsOf(std::move(hits), plan_);
}

DepthMap::Walks DepthMap::sampleWalks(CascadeView cascade, ImageView image) const {
  constexpr size_t spacing = 4099;  // a prime, so that the sample does not keep to a few columns
  const Size window = cascade.window;
  const IntegralLayout layout = rowLayout(window.width + 1, cascade.planes);
  std::vector<uint8_t> pixels(window.area());
  std::vector<uint32_t> table(layout.at(0, window.height + 1));
  Walks walks;
  auto level = plan_.levels.begin();
  for (size_t i = depths_.size() % spacing / 2; i < depths_.size(); i += spacing) {
    if (depths_[i] < 0) continue;
    while (i >= level->firstWindow + level->grid.windowCount()) ++level;
    const ScanGrid& grid = level->grid;
    const size_t index = i - level->firstWindow;
    resizePart(image, level->size,
               {grid.x.at(static_cast<int>(index % grid.x.count)),
                grid.y.at(static_cast<int>(index / grid.x.count)), window.width, window.height},
               pixels.data());
    integrateWindow(pixels.data(), window, table.data(), layout);
    cascade.accepts<DetectionRules>(table.data(), layout, [&](int node) {
      ++walks.features;
      if (node == 0 || cascade.nodes[node - 1].endsTree) ++walks.trees;
    });
  }
  return walks;
}

}  // namespace cascade
