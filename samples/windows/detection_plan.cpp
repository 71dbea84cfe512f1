#include "samples/windows/detection_plan.hpp"

namespace cascade {
namespace {

/// The product is formed in the precision of `scale`, which matters.
template <class Real>
int timesScale(int length, Real scale) {
  return static_cast<int>(std::rint(std::min(static_cast<Real>(length) * scale, Real{1e9})));
}

template <class Real>
Size timesScale(Size size, Real scale) {
  return {timesScale(size.width, scale), timesScale(size.height, scale)};
}

std::vector<float> chooseScales(Size image, Size window, const PyramidOptions& options) {
  std::vector<float> all;
  for (double scale = 1; image.holds(timesScale(window, scale)); scale *= options.scaleFactor)
    all.push_back(static_cast<float>(scale));
  const Size largest = options.maxSize.area() == 0 ? image : options.maxSize;
  std::vector<float> chosen;
  std::ranges::copy_if(all, std::back_inserter(chosen), [&](float scale) {
    return largest.holds(timesScale(window, scale)) && timesScale(window, scale).holds(options.minSize);
  });
  if (!chosen.empty() || all.empty()) return chosen;
  return {std::ranges::min(all, {}, [&](float scale) {
    const Size box = timesScale(window, scale);
    return std::pow(box.width - options.minSize.width, 2) + std::pow(box.height - options.minSize.height, 2);
  })};
}

const DetectionLevel& levelWith(const DetectionPlan& plan, size_t window) {
  return *std::prev(std::ranges::upper_bound(plan.levels, window, {}, &DetectionLevel::firstWindow));
}

}  // namespace

Rect DetectionLevel::boxAt(int column, int row) const {
  return {timesScale(column * grid.x.step, scale), timesScale(row * grid.y.step, scale), box.width,
          box.height};
}

Rect DetectionPlan::boxOf(size_t number) const {
  const DetectionLevel& level = levelWith(*this, number);
  const size_t place = number - level.firstWindow;
  return level.boxAt(static_cast<int>(place % level.grid.x.count),
                     static_cast<int>(place / level.grid.x.count));
}

void DetectionPlan::cutWindow(ImageView image, size_t number, Size window, uint8_t* pixels) const {
  const DetectionLevel& level = levelWith(*this, number);
  const size_t place = number - level.firstWindow;
  const ScanGrid& grid = level.grid;
  resizePart(image, level.size,
             {grid.x.at(static_cast<int>(place % grid.x.count)),
              grid.y.at(static_cast<int>(place / grid.x.count)), window.width, window.height},
             pixels);
}

DetectionPlan detectionPlan(Size image, Size window, const PyramidOptions& options) {
  DetectionPlan plan;
  int stripes = 0;
  for (const float scale : chooseScales(image, window, options)) {
    const auto shrunk = [&](int length) {
      return static_cast<int>(std::rint(static_cast<float>(length) / scale));
    };
    const Size size{shrunk(image.width), shrunk(image.height)};
    if (!size.holds(window)) break;
    const int step = scale < 2 ? 2 : 1;
    const int across = size.width - window.width + 1;
    const int down = size.height - window.height + 1;
    // OpenCV shares the rows out among stripes, whose rounding can lose the last one.
    if (stripes == 0) stripes = divideUp(across, 32);
    const int rows = std::min(divideUp(down, step), stripes * std::max(1, divideUp(down / step, stripes)));
    const ScanGrid grid{{0, step, 1, divideUp(across, step)}, {0, step, 1, rows}};
    plan.levels.push_back({size, grid, scale, timesScale(window, scale), plan.windowCount});
    plan.windowCount += grid.windowCount();
  }
  return plan;
}

}  // namespace cascade
