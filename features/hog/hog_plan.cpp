#include "features/hog/hog_plan.hpp"

#include <numeric>

#include "features/base/arguments.hpp"
#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

constexpr int longestHogLength = 4096;

void requireLengths(const char* name, cv::Size size, int least) {
  requireArgument(
      std::min(size.width, size.height) >= least && std::max(size.width, size.height) <= longestHogLength,
      "the HOG {} is {}x{}; each length must be from {} to {}", name, size.width, size.height, least,
      longestHogLength);
}

bool divides(cv::Size part, cv::Size whole) {
  return whole.width % part.width == 0 && whole.height % part.height == 0;
}

/// How many items of that size fit at that step.
Size placesIn(cv::Size whole, cv::Size item, cv::Size step) {
  if (whole.width < item.width || whole.height < item.height) return {};
  return {(whole.width - item.width) / step.width + 1, (whole.height - item.height) / step.height + 1};
}

struct CellShare {
  int cell = 0;
  float share = 0;
};

/// The one or two cells along an axis that a pixel of the block votes in.
std::vector<CellShare> cellShares(int pixel, int cellLength, int cellCount) {
  const float place = (static_cast<float>(pixel) + 0.5F) / static_cast<float>(cellLength) - 0.5F;
  const int first = cvFloor(place);
  const float share = place - static_cast<float>(first);
  std::vector<CellShare> shares;
  if (first >= 0) shares.push_back({first, 1 - share});
  if (first + 1 < cellCount) shares.push_back({first + 1, share});
  return shares;
}

std::vector<std::vector<CellTap>> tapsOfCells(const HogModel& model) {
  const cv::Size cells(model.block.width / model.cell.width, model.block.height / model.cell.height);
  const auto sigma = static_cast<float>(effectiveSigma(model));
  const auto squaredOffset = [](int pixel, int length) {
    const float offset = static_cast<float>(pixel) - static_cast<float>(length) * 0.5F;
    return offset * offset;
  };
  std::vector<std::vector<CellTap>> taps(cells.area());
  for (const size_t cellsTouched : {1, 2, 4}) {
    for (int x = 0; x < model.block.width; ++x) {
      const std::vector<CellShare> columns = cellShares(x, model.cell.width, cells.width);
      for (int y = 0; y < model.block.height; ++y) {
        const std::vector<CellShare> rows = cellShares(y, model.cell.height, cells.height);
        if (columns.size() * rows.size() != cellsTouched) continue;
        const float distance = squaredOffset(y, model.block.height) + squaredOffset(x, model.block.width);
        const float gaussian = std::exp(-distance * (1 / (sigma * sigma * 2)));
        for (const CellShare column : columns) {
          for (const CellShare row : rows)
            taps[column.cell * cells.height + row.cell].push_back(
                {x, y, gaussian * (column.share * row.share)});
        }
      }
    }
  }
  return taps;
}

/// The windows of one call, with OpenCV's defaults and rounding applied.
struct WindowGrid {
  WindowGrid(const HogModel& hog, cv::Size givenStride, cv::Size fallback, cv::Size givenPadding)
      : model(hog), stride(givenStride == cv::Size() ? fallback : givenStride) {
    givenPadding = {std::max(0, givenPadding.width), std::max(0, givenPadding.height)};
    requireValidHogGrid(stride, givenPadding);
    step = {std::gcd(stride.width, hog.blockStride.width), std::gcd(stride.height, hog.blockStride.height)};
    // This rounds up to a multiple only when the step is a power of two, but it is what OpenCV does.
    padding = {(givenPadding.width + step.width - 1) & -step.width,
               (givenPadding.height + step.height - 1) & -step.height};
  }

  cv::Rect padded(cv::Rect part) const { return part - cv::Point(padding) + padding * 2; }

  /// The windows in `region`, which lies in `whole`, a padded image.
  HogField field(cv::Size level, cv::Rect whole, cv::Rect region, cv::Size blockGrid) const {
    const Size windows = placesIn(region.size(), model.window, stride);
    region.width = model.window.width + (windows.width - 1) * stride.width;
    region.height = model.window.height + (windows.height - 1) * stride.height;
    return {
        .level = asSize(level),
        .region = asRect(region),
        .scalar = {whole.x + whole.width / 4 * 4 - region.x, whole.width < 16},
        .step = asSize(blockGrid),
        .blocks = placesIn(region.size(), model.block, blockGrid),
        .blockStep = {model.blockStride.width / blockGrid.width, model.blockStride.height / blockGrid.height},
        .windowStep = {stride.width / blockGrid.width, stride.height / blockGrid.height},
        .windows = windows};
  }

  const HogModel& model;
  cv::Size stride;
  cv::Size step;
  cv::Size padding;
};

void addField(HogField field, HogBatch& batch) {
  field.image = static_cast<int>(batch.images.size()) - 1;
  if (field.windows.area() > 0) batch.fields.push_back(field);
}

}  // namespace

size_t HogModel::descriptorSize() const {
  if (cell.empty() || blockStride.empty()) return 0;
  return placesIn(window, block, blockStride).area() * (block.width / cell.width) *
         (block.height / cell.height) * bins;
}

double effectiveSigma(const HogModel& model) {
  return model.sigma > 0 ? model.sigma : (model.block.width + model.block.height) / 8.0;
}

void requireValidHog(const HogModel& model) {
  requireLengths("window", model.window, 1);
  requireLengths("block", model.block, 1);
  requireLengths("block stride", model.blockStride, 1);
  requireLengths("cell", model.cell, 1);
  requireArgument(divides(model.cell, model.block), "a HOG block of {}x{} is no whole number of {}x{} cells",
                  model.block.width, model.block.height, model.cell.width, model.cell.height);
  requireArgument(placesIn(model.window, model.block, model.blockStride).area() > 0 &&
                      divides(model.blockStride, model.window - model.block),
                  "HOG blocks of {}x{} at a stride of {}x{} do not fill a window of {}x{}", model.block.width,
                  model.block.height, model.blockStride.width, model.blockStride.height, model.window.width,
                  model.window.height);
  constexpr int largestBlock = 1 << 20;
  requireArgument(model.block.area() <= largestBlock, "a HOG block of {}x{} is past the limit of {} pixels",
                  model.block.width, model.block.height, largestBlock);
  requireArgument(model.bins >= 1 && model.bins <= 256, "HOG takes 1 to 256 bins, not {}", model.bins);
  requireArgument(int64_t{model.bins} * (model.block.area() / model.cell.area()) >= 4,
                  "a HOG block needs at least 4 values: OpenCV crashes with fewer");
  requireArgument(std::isfinite(model.sigma) && std::isfinite(model.clip) && model.clip > 0,
                  "the HOG sigma must be finite, and the clipping threshold also above 0");
  constexpr size_t longestDescriptor = 1 << 24;
  const size_t size = model.descriptorSize();
  requireArgument(size <= longestDescriptor, "a HOG descriptor would have {} values; the limit is {}", size,
                  longestDescriptor);
  const size_t count = model.weights.size();
  requireArgument(count == 0 || count == size || count == size + 1,
                  "the SVM has {} weights, and this HOG geometry takes {} or one more", count, size);
  requireArgument(std::ranges::all_of(model.weights, [](float weight) { return std::isfinite(weight); }),
                  "the SVM has a weight that is not a finite number");
}

void requireValidHogGrid(cv::Size stride, cv::Size padding) {
  if (stride != cv::Size()) requireLengths("window stride", stride, 1);
  requireLengths("padding", padding, 0);
}

HogPlan::HogPlan(HogModel given) : model(std::move(given)), tapStarts{0} {
  requireValidHog(model);
  for (const std::vector<CellTap>& cell : tapsOfCells(model)) {
    taps.insert(taps.end(), cell.begin(), cell.end());
    tapStarts.push_back(static_cast<int>(taps.size()));
  }
  rules = {model.bins, static_cast<float>(model.bins / (model.signedGradient ? 2 * halfTurn : halfTurn)),
           model.gamma, static_cast<float>(model.clip), model.bins * static_cast<int>(tapStarts.size() - 1)};
  blocksInWindow = placesIn(model.window, model.block, model.blockStride);
}

WindowScorer HogPlan::scorer(const float* weights) const {
  return {rules, blocksInWindow, weights,
          model.weights.size() > model.descriptorSize() ? model.weights.back() : 0};
}

int HogPlan::addWindows(const cv::Mat& image, const HogWindows& windows, HogBatch& batch) const {
  const WindowGrid grid(model, windows.stride, model.cell, windows.padding);
  const auto [around, corner] = withSurroundings(image, grid.padding + cv::Size(1, 1));
  batch.images.push_back(around);
  const cv::Rect whole = grid.padded({corner, image.size()});
  if (windows.locations.empty()) {
    const HogField field = grid.field(around.size(), whole, whole, grid.step);
    constexpr size_t mostValues = 1 << 30;
    requireArgument(field.windows.area() * model.descriptorSize() <= mostValues,
                    "an image's {} windows of {} values are past the limit of 4 GiB; take a longer stride, "
                    "or some locations",
                    field.windows.area(), model.descriptorSize());
    addField(field, batch);
    return static_cast<int>(field.windows.area());
  }
  const cv::Rect corners(-cv::Point(grid.padding), whole.size() - model.window + cv::Size(1, 1));
  for (int row = 0; const cv::Point location : windows.locations) {
    HogField field =
        corners.contains(location)
            ? grid.field(around.size(), whole, {corner + location, model.window}, model.blockStride)
            : HogField{.level = asSize(around.size()),
                       .region = {},
                       .step = {1, 1},
                       .blocks = {},
                       .blockStep = {},
                       .windowStep = {},
                       .windows = {1, 1}};
    field.firstRow = row++;
    addField(field, batch);
  }
  return static_cast<int>(windows.locations.size());
}

void HogPlan::addPyramid(const cv::Mat& image, const HogSearch& search, HogBatch& batch) const {
  const WindowGrid grid(model, search.stride, model.blockStride, search.padding);
  batch.images.push_back(image);
  double scale = 1;
  const int levels = search.levels > 0 ? search.levels : model.levels;
  for (int number = 0; number == 0 || (number < levels && search.scale > 1); ++number) {
    const cv::Size level(cvRound(image.cols / scale), cvRound(image.rows / scale));
    if (number > 0 && !asSize(level).holds(asSize(model.window))) break;
    const Size box{cvRound(model.window.width * scale), cvRound(model.window.height * scale)};
    const cv::Rect whole = grid.padded({{}, level});
    HogField field = grid.field(level, whole, whole, grid.step);
    field.scale = scale;
    if (box.holds(asSize(search.minSize)) && (search.maxSize.empty() || asSize(search.maxSize).holds(box)))
      addField(field, batch);
    scale *= search.scale;
  }
}

}  // namespace cascade
