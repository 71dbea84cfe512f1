#include "trainer/validation/depth_map.hpp"

#include "features/cascade/window_tables.hpp"
#include "samples/windows/window_set.hpp"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {
namespace {

template <class Window>
struct CountedWindow {
  Window window;
  const FlatNode* nodes;
  DepthMap::Walks& walks;

  bool goesLeft(int node) const {
    ++walks.features;
    if (node == 0 || nodes[node - 1].endsTree) ++walks.trees;
    return window.goesLeft(node);
  }
};

template <class Window>
void countWalks(const PlacedView& cascade, Window window, DepthMap::Walks& walks) {
  const CountedWindow<Window> counted{window, cascade.nodes, walks};
  for (const PlacedStage& stage : std::span(cascade.stages, cascade.stageCount)) {
    if (!cascade.passes(window, stage, cascade.partialSum(counted, stage, 0, 1))) return;
  }
}

DepthMap::Walks walksOn(const WindowSet& windows, CascadeView cascade) {
  WindowTables tables(cascade.window, cascade.planes);
  PlacedCascade placed;
  placed.place(cascade, tables.layout());
  const PlacedView view = placed.view();
  DepthMap::Walks walks;
  for (size_t i = 0; i < windows.size(); ++i) {
    if (i % maxLanes == 0) tables.load(windows.pixels(), i);
    const uint32_t* table = &tables.entries()[i % maxLanes];
    if (cascade.type == FeatureType::lbp) {
      countWalks(view, LbpWindow<>{view.lbp, table}, walks);
    } else {
      const float normaliser = DetectionRules::normaliser(windowContrast(windows[i], cascade.window));
      countWalks(view, HaarWindow<DetectionRules>{view.haar, table, normaliser}, walks);
    }
  }
  return walks;
}

}  // namespace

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
        const Depth depth = depths_[level.numberOf(column, row)];
        if (depth <= found.deepest && depth < stageCount_) continue;
        if (overlap(level.boxAt(column, row), object) < leastOverlap) continue;
        found = {depth, found.passing + (depth == stageCount_ ? 1 : 0)};
      }
    }
  }
  return found;
}

std::vector<WindowGroup> DepthMap::windowsPassing(int stages) const {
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
  WindowSet windows(cascade.window);
  std::vector<uint8_t> pixels(cascade.window.area());
  for (size_t i = depths_.size() % spacing / 2; i < depths_.size(); i += spacing) {
    if (depths_[i] < 0) continue;
    plan_.cutWindow(image, i, cascade.window, pixels.data());
    windows.append(pixels.data());
  }
  return walksOn(windows, cascade);
}

}  // namespace cascade
