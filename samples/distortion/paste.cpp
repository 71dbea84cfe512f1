// The result is that of warping the object onto a canvas of four times its area, blurring the mask and
// resizing both. Resizing reads only two rows and columns for each of its own, so only those are warped.

#include "samples/distortion/cutout.hpp"

#include <optional>

namespace cascade {
namespace {

/// From canvas to object.
cv::Matx33d homography(const Quad& corners, Size object) {
  const double right = object.width - 1;
  const double bottom = object.height - 1;
  const Quad targets{{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
  cv::Matx<double, 8, 8> equations;
  cv::Vec<double, 8> solution;
  for (int row = 0; row < 8; ++row) {
    const auto [x, y] = corners[row % 4];
    const double target = row < 4 ? targets[row % 4].x : targets[row % 4].y;
    const int first = row < 4 ? 0 : 3;
    equations(row, first) = x;
    equations(row, first + 1) = y;
    equations(row, first + 2) = 1;
    equations(row, 6) = -x * target;
    equations(row, 7) = -y * target;
    solution[row] = target;
  }
  cv::Matx33d result = cv::Matx33d::eye();
  if (cv::LU(equations.val, 8 * sizeof(double), 8, solution.val, sizeof(double), 1) != 0)
    std::copy_n(solution.val, 8, result.val);
  return result;
}

/// The canvas columns that the quadrilateral covers in each row.
class Outline {
 public:
  explicit Outline(const Quad& corners) : corners_(corners) {
    top_ = static_cast<int>(
        std::ranges::min_element(corners, {}, [](cv::Point2d p) { return std::pair(p.y, p.x); }) -
        corners.begin());
    clockwise_ = (corners[1] - corners[0]).cross(corners[2] - corners[1]) > 0;
  }

  /// Empty outside it.
  cv::Range columnsIn(int y) const {
    if (y <= std::max(cvRound(corners_[top_].y - 1), 0)) return {0, 0};
    const std::optional<int> left = edgeAt(y, clockwise_ ? 3 : 1);
    const std::optional<int> right = edgeAt(y, clockwise_ ? 1 : 3);
    return left && right ? cv::Range(*left, *right + 1) : cv::Range(0, 0);
  }

 private:
  /// Walks down one side. An edge serves up to the rounded row of its lower end.
  std::optional<int> edgeAt(int y, int step) const {
    for (int i = 0; i < 3; ++i) {
      const cv::Point2d from = corners_[(top_ + i * step) % 4];
      const cv::Point2d to = corners_[(top_ + (i + 1) * step) % 4];
      if (to.y <= from.y || y > cvRound(to.y)) continue;
      const double slope = (from.x - to.x) / (from.y - to.y);
      return cvRound(std::clamp(slope * y + (from.y * to.x - from.x * to.y) / (from.y - to.y), -1e9, 1e9));
    }
    return std::nullopt;
  }

  Quad corners_;
  int top_ = 0;
  bool clockwise_ = true;
};

/// The canvas positions along one axis that the target reads, with their neighbours for the blur.
struct SampledAxis {
  SampledAxis(int first, int length, int canvasLength, int targetLength) : taps(targetLength) {
    const double step = resizeStep(length, targetLength);
    for (int i = 0; i < targetLength; ++i) {
      const ResizeTap tap = resizeTap(i, step, length);
      const int before = first + tap.first - 1;
      for (int at = positions.empty() ? before : std::max(before, positions.back() + 1); at <= before + 3;
           ++at)
        positions.push_back(at);
      taps[i] = {static_cast<int>(positions.size()) - (positions.back() - before), tap.weight};
    }
    for (int& at : positions) {
      if (at < 0 || at >= canvasLength) at = cv::borderInterpolate(at, canvasLength, cv::BORDER_REFLECT_101);
    }
  }

  std::vector<int> positions;
  std::vector<ResizeTap> taps;  ///< into `positions`
};

cv::Rect framedPart(const Quad& corners, Size object, PasteFit fit, cv::Size target) {
  cv::Rect box(object.width / 2, object.height / 2, object.width, object.height);
  if (fit == PasteFit::whole) {
    box.x = static_cast<int>(std::min(corners[0].x, corners[3].x));
    box.y = static_cast<int>(std::min(corners[0].y, corners[1].y));
    box.width = static_cast<int>(std::trunc(std::max(corners[1].x, corners[2].x) + 0.5)) - box.x;
    box.height = static_cast<int>(std::trunc(std::max(corners[2].y, corners[3].y) + 0.5)) - box.y;
    // Turned by more than a right angle, the corners change sides.
    if (box.empty()) return framedPart(corners, object, PasteFit::upright, target);
  }
  const cv::Rect2f inner = box;
  const cv::Size2f size = cv::Size2f(target) * std::max(inner.width / static_cast<float>(target.width),
                                                        inner.height / static_cast<float>(target.height));
  return {static_cast<int>(inner.x - (size.width - inner.width) / 2),
          static_cast<int>(inner.y - (size.height - inner.height) / 2),
          std::max(1, static_cast<int>(size.width)), std::max(1, static_cast<int>(size.height))};
}

/// The canvas at the sampled rows and columns.
struct Warped {
  Warped(const Cutout& cutout, const Quad& corners, const SampledAxis& across, const SampledAxis& down,
         int backgroundGrey)
      : size{static_cast<int>(across.positions.size()), static_cast<int>(down.positions.size())},
        grey(size.area(), backgroundGrey),
        opacity(size.area()) {
    const cv::Matx33d h = homography(corners, cutout.size());
    const Outline outline(corners);
    const std::vector<int>& columns = across.positions;
    for (int row = 0; row < size.height; ++row) {
      const cv::Range covered = outline.columnsIn(down.positions[row]);
      const auto warp = [&](auto first, auto end) {
        const size_t at = row * columns.size() + (first - columns.begin());
        if (first < end) warpRow(cutout, h, down.positions[row], {first, end}, &grey[at], &opacity[at]);
      };
      // The columns ascend, but for those at each end, which may be mirrored at the canvas's border.
      const auto inner = std::span(columns).subspan(1, columns.size() - 3);
      const auto place = [&](int x) {
        return columns.begin() + 1 + (std::ranges::lower_bound(inner, x) - inner.begin());
      };
      warp(place(covered.start), place(covered.end));
      for (const auto outer : {columns.begin(), columns.end() - 2, columns.end() - 1}) {
        if (*outer >= covered.start && *outer < covered.end) warp(outer, outer + 1);
      }
    }
    blurOpacity();
  }

  /// With (1, 2, 1)/4 along each axis. It is right only where the neighbours here are those on the canvas.
  void blurOpacity() {
    const size_t width = size.width;
    std::vector<uint16_t> sums(opacity.size());
    for (size_t i = width; i + width < sums.size(); ++i)
      sums[i] = opacity[i - width] + 2 * opacity[i] + opacity[i + width];
    uint8_t* blurred = opacity.data();
    for (size_t i = 1, end = sums.size() - 1; i < end; ++i)
      blurred[i] = (sums[i - 1] + 2 * sums[i] + sums[i + 1] + 8) / 16;
  }

  Size size;
  std::vector<uint8_t> grey;
  std::vector<uint8_t> opacity;
};

}  // namespace

void pasteCutout(const Cutout& cutout, const Pose& pose, int backgroundGrey, PasteFit fit, cv::Mat target) {
  const Size object = cutout.size();
  const Quad corners = projectCorners(pose, object);
  const cv::Rect canvas(0, 0, object.width + object.width / 2 * 2, object.height + object.height / 2 * 2);
  const cv::Rect part = framedPart(corners, object, fit, target.size()) & canvas;
  if (part.empty()) return;
  const SampledAxis across(part.x, part.width, canvas.width, target.cols);
  const SampledAxis down(part.y, part.height, canvas.height, target.rows);
  const Warped warped(cutout, corners, across, down, backgroundGrey);
  std::vector<uint16_t> greys(warped.size.width);
  std::vector<uint16_t> opacities(warped.size.width);
  const int brightening = pose.brightening;
  const int inversion = pose.inverted ? 255 : 0;
  for (int y = 0; const ResizeTap row : down.taps) {
    blendRows({warped.grey.data(), warped.size}, row, 0, warped.size.width, greys.data());
    blendRows({warped.opacity.data(), warped.size}, row, 0, warped.size.width, opacities.data());
    const auto resized = [](const uint16_t* blended, ResizeTap column) {
      return roundBlended(blend(blended[column.first], blended[column.first + 1], column.weight));
    };
    const uint16_t* greyRow = greys.data();
    const uint16_t* opacityRow = opacities.data();
    for (uint8_t* pixel = target.ptr(y++); const ResizeTap column : across.taps) {
      const unsigned opacity = resized(opacityRow, column);
      const unsigned grey = std::clamp(resized(greyRow, column) + brightening, 0, 255) ^ inversion;
      *pixel = (grey * opacity + (255 - opacity) * *pixel) / 255;
      ++pixel;
    }
  }
}

}  // namespace cascade
