#include "samples/windows/object_patch.hpp"

#include "samples/io/area_resize.hpp"
#include "samples/io/fingerprint.hpp"

namespace cascade {
namespace {

/// Doubles the width by a slightly sharpening cubic, and transposes. Integers make it alike on all machines.
cv::Mat1b doubledAndTransposed(const cv::Mat1b& image) {
  cv::Mat1b result(2 * image.cols, image.rows);
  for (int y = 0; y < image.rows; ++y) {
    const auto at = [&](int x) -> int { return image(y, std::clamp(x, 0, image.cols - 1)); };
    for (int half = 0; half < result.rows; ++half) {
      const int x = half / 2;
      const int next = half % 2 == 0 ? -1 : 1;
      const int sum = -9 * at(x - next) + 57 * at(x) + 19 * at(x + next) - 3 * at(x + 2 * next);
      result(half, y) = cv::saturate_cast<uint8_t>((sum + 32) >> 6);
    }
  }
  return result;
}

/// The patch's box is the window, grown by `scale`. Its pixels are at most `detail` times as fine as the
/// window's.
ObjectPatch cutPatch(const cv::Mat& image, cv::Rect box, Size window, double scale, double detail,
                     uint64_t source) {
  const cv::Point2d centre(box.x + box.width / 2.0, box.y + box.height / 2.0);
  const cv::Point2d half(scale * window.width / 2, scale * window.height / 2);
  const cv::Point2d reach = half * 1.6;
  const cv::Rect around =
      cv::Rect(cv::Point(centre - reach), cv::Point(centre + reach)) & cv::Rect({}, image.size());
  cv::Mat pixels;
  if (scale < 1.25) {
    // Sampling between the pixels of so small an object would blur it, and a model would learn that.
    pixels = doubledAndTransposed(doubledAndTransposed(image(around)));
  } else {
    const auto shrunk = [&](int length) {
      return std::max(1, cvRound(length * std::min(1.0, detail / scale)));
    };
    pixels = resizedByArea(image(around), {shrunk(around.width), shrunk(around.height)});
  }
  const auto inPatch = [&](cv::Point2d at) {
    return cv::Point2f(static_cast<float>((at.x - around.x) * pixels.cols / around.width),
                       static_cast<float>((at.y - around.y) * pixels.rows / around.height));
  };
  return {pixels, {inPatch(centre - half), inPatch(centre + half)}, source, box.size(), image.size()};
}

}  // namespace

uint64_t sourceHashOf(const cv::Mat& image) {
  return hashBytes(std::as_bytes(std::span(image.data, image.total())));
}

ObjectPatch patchAround(const cv::Mat& image, cv::Rect box, Size window, uint64_t source) {
  return cutPatch(image, box, window, scaleToHold(box, window), 2, source);
}

ObjectPatch patchMatching(const cv::Mat& image, cv::Rect box, Size window, uint64_t source) {
  const double detail = fillsPicture(box.size(), image.size()) ? 2 : 4;
  return cutPatch(image, box, window, scaleToMatch(box.size(), window), detail, source);
}

}  // namespace cascade
