#include "samples/augmentation/sheets.hpp"

#include <tbb/parallel_for.h>

#include <map>
#include <opencv2/core.hpp>

#include "features/base/opencv_view.hpp"
#include "features/base/repeatable_math.hpp"
#include "samples/augmentation/line_sampler.hpp"

namespace cascade {
namespace {

bool isTransposed(std::optional<int> flip) { return flip >= 4; }

cv::Mat flipped(const cv::Mat& image, int flip) {
  cv::Mat result = isTransposed(flip) ? cv::Mat(image.t()) : image;
  if (flip % 4 == 0) return result;
  constexpr int axes[] = {0, 1, 0, -1};
  cv::Mat target;
  cv::flip(result, target, axes[flip % 4]);
  return target;
}

/// Maps a box in the flipped picture, which has this `size`, back to the original picture.
cv::Rect2f unflipped(cv::Rect2f box, Size size, int flip) {
  if (flip % 2 == 1) box.x = static_cast<float>(size.width) - box.br().x;
  if (flip % 4 >= 2) box.y = static_cast<float>(size.height) - box.br().y;
  return isTransposed(flip) ? cv::Rect2f(box.y, box.x, box.height, box.width) : box;
}

/// A random affine warp of a picture: rotation, stretch, mirroring and zoom about a random centre.
struct Warp {
  Warp(Size size, double zoom, Random random)
      : turn(random.chance(0.5) ? random.mostlyNear(20) : random.within(180)),
        width(static_cast<float>(size.width)),
        height(static_cast<float>(size.height)) {
    const float step = 1 + random.share() * static_cast<float>(1 / zoom - 1);
    const float stretch = exponential(random.mostlyNear(0.3));
    stepX = (random.chance(0.5) ? -step : step) * stretch;
    stepY = step / stretch;
    centre = {width / 2 + random.within(width / 4), height / 2 + random.within(height / 4)};
  }

  /// Where a pixel of the result comes from, which may be past the picture's border.
  cv::Point2f sourceOf(float x, float y) const {
    const float across = (x - width / 2) * stepX;
    const float down = (y - height / 2) * stepY;
    return {centre.x + turn.cosine * across - turn.sine * down,
            centre.y + turn.sine * across + turn.cosine * down};
  }

  /// The upright box in the picture that is most like what `box` shows: it has the same centre and area.
  cv::Rect2f sourceOf(cv::Rect2f box) const {
    const auto reflected = [](float at, float length) {
      return std::abs(std::remainder(at, 2 * (length - 1))) + 0.5F;
    };
    const auto length = [](float a, float b) { return std::sqrt(a * a + b * b); };
    const cv::Point2f middle = sourceOf(box.x + box.width / 2 - 0.5F, box.y + box.height / 2 - 0.5F);
    const cv::Size2f sides(box.width * std::abs(stepX), box.height * stepY);
    cv::Size2f size(length(turn.cosine * sides.width, turn.sine * sides.height),
                    length(turn.sine * sides.width, turn.cosine * sides.height));
    size = size * std::sqrt(sides.area() / size.area());
    return {reflected(middle.x, width) - size.width / 2, reflected(middle.y, height) - size.height / 2,
            size.width, size.height};
  }

  Turn turn;
  float width;
  float height;
  float stepX = 1;
  float stepY = 1;
  cv::Point2f centre;
};

/// Applies the warp, and fills what lies outside the picture by reflection.
cv::Mat warped(ImageView image, const Warp& warp) {
  const auto fixed = [](float pixels) { return static_cast<int64_t>(pixels * 65536); };
  const int64_t alongX = fixed(warp.turn.cosine * warp.stepX);
  const int64_t alongY = fixed(warp.turn.sine * warp.stepX);
  cv::Mat1b result(image.size.height, image.size.width);
  for (int row = 0; row < result.rows; ++row) {
    const cv::Point2f start = warp.sourceOf(0, static_cast<float>(row));
    sampleLine(image, {fixed(start.x), alongX}, {fixed(start.y), alongY},
               std::span(result[row], result.cols));
  }
  return result;
}

}  // namespace

std::vector<Sheets::Sheet> Sheets::pack(const ImageStore& store, const std::vector<size_t>& backgrounds,
                                        std::optional<int> flip, const Random& random) const {
  const int windowSide = std::max(window_.width, window_.height);
  const int sheetSide = std::max(512, 4 * windowSide);
  std::vector<Sheet> sheets;
  std::optional<size_t> shared;
  cv::Point corner;
  for (const size_t place : Random(random).order(backgrounds.size())) {
    const size_t background = backgrounds[place];
    const Size size = store.backgrounds()[background].size;
    if (std::max(size.width, size.height) > sheetSide / 2) {
      sheets.push_back({&store, {{background, {}}}, size, flip, random[place]});
      continue;
    }
    if (shared && corner.x + size.width > sheetSide) corner = {0, sheets[*shared].size.height};
    if (!shared || corner.y + size.height > sheetSide) {
      shared = sheets.size();
      corner = {};
      sheets.push_back({&store, {}, {}, flip, random[place]});
    }
    Sheet& sheet = sheets[*shared];
    sheet.pieces.push_back({background, corner});
    corner.x += size.width;
    sheet.size = {std::max(sheet.size.width, corner.x), std::max(sheet.size.height, corner.y + size.height)};
  }
  for (Sheet& sheet : sheets) {
    if (isTransposed(flip)) std::swap(sheet.size.width, sheet.size.height);
  }
  return sheets;
}

size_t Sheets::add(const ImageStore& store, const std::vector<size_t>& backgrounds, uint64_t windowBudget,
                   const Random& random, bool showAll) {
  // After this many rounds, another view of the same pictures holds little that is new.
  constexpr int mostRounds = 128;
  const uint64_t end = windowsBefore_.back() + windowBudget;
  std::map<std::pair<int, int>, size_t> windowCounts;
  size_t shown = 0;
  for (int round = 0; round < mostRounds && windowsBefore_.back() < end; ++round) {
    std::vector<Sheet> sheets;
    if (round < options_.flips) sheets = pack(store, backgrounds, round, random[round][0]);
    if (options_.zoom > 0)
      std::ranges::move(pack(store, backgrounds, std::nullopt, random[round][1]), std::back_inserter(sheets));
    for (const size_t place : random[round][2].order(sheets.size())) {
      Sheet& sheet = sheets[place];
      if (windowsBefore_.back() >= end && !(showAll && sheet.flip == 0)) continue;
      const auto [known, isNew] = windowCounts.try_emplace({sheet.size.width, sheet.size.height});
      if (isNew) known->second = detectionPlan(sheet.size, window_, {}).windowCount;
      if (known->second == 0) continue;
      windowsBefore_.push_back(windowsBefore_.back() + known->second);
      shown += sheet.flip == 0 ? sheet.pieces.size() : 0;
      sheets_.push_back(std::move(sheet));
    }
  }
  return shown;
}

size_t Sheets::sheetWith(uint64_t window) const {
  return std::ranges::upper_bound(windowsBefore_, window) - windowsBefore_.begin() - 1;
}

bool Sheets::isBackground(size_t number, Rect window) const {
  const Sheet& sheet = sheets_[number];
  const cv::Rect2f shown = asCvRect(window);
  const cv::Rect2f box = sheet.flip ? unflipped(shown, sheet.size, *sheet.flip)
                                    : Warp(sheet.size, options_.zoom, sheet.random).sourceOf(shown);
  return std::ranges::all_of(sheet.pieces, [&](const Piece& piece) {
    const PictureLabels& labels = sheet.store->backgrounds()[piece.background].labels;
    return labels.allowNegative(box - cv::Point2f(piece.corner), window_, options_.mostOverlap);
  });
}

Image Sheets::render(size_t number) const {
  const Sheet& sheet = sheets_[number];
  Image first = sheet.store->load(sheet.pieces.front().background);
  cv::Mat pixels = asMat(first.view);
  if (sheet.pieces.size() > 1) {
    const cv::Size size(sheet.size.width, sheet.size.height);
    pixels = cv::Mat1b(isTransposed(sheet.flip) ? cv::Size(size.height, size.width) : size, 128);
    for (const auto& [background, corner] : sheet.pieces) {
      const Image piece = sheet.store->load(background);
      const cv::Mat source = asMat(piece.view);
      source.copyTo(pixels(cv::Rect(corner, source.size())));
    }
  } else if (sheet.flip == 0) {
    return first;
  }
  const auto result = std::make_shared<cv::Mat>(
      sheet.flip ? flipped(pixels, *sheet.flip)
                 : warped(asView(pixels), {sheet.size, options_.zoom, sheet.random}));
  return {result, asView(*result)};
}

WindowSet sampleWindows(const Sheets& sheets, size_t first, size_t end, size_t count, const Random& stream,
                        Keep keep) {
  const Size window = sheets.window();
  const uint64_t firstWindow = sheets.windowsBefore(first);
  std::vector<std::vector<std::pair<size_t, uint64_t>>> wanted(end - first);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t number = firstWindow + stream.at(i) % (sheets.windowsBefore(end) - firstWindow);
    const size_t sheet = sheets.sheetWith(number);
    wanted[sheet - first].emplace_back(i, number - sheets.windowsBefore(sheet));
  }
  WindowSet drawn(window, count);
  std::vector<uint8_t> isKept(count);
  tbb::parallel_for(first, end, [&](size_t sheet) {
    if (wanted[sheet - first].empty()) return;
    const Image image = sheets.render(sheet);
    const DetectionPlan plan = detectionPlan(image.view.size, window, {});
    for (const auto& [slot, number] : wanted[sheet - first]) {
      if (keep == Keep::negatives && !sheets.isBackground(sheet, plan.boxOf(number))) continue;
      plan.cutWindow(image.view, number, window, drawn[slot]);
      isKept[slot] = 1;
    }
  });
  if (std::ranges::count(isKept, 0) == 0) return drawn;
  WindowSet kept(window);
  kept.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    if (isKept[i] != 0) kept.append(drawn[i]);
  }
  return kept;
}

}  // namespace cascade
