#include "apps/detect_objects/box_drawing.hpp"

#include <fmt/format.h>

#include <array>
#include <opencv2/imgproc.hpp>

namespace cascade {
namespace {

/// All are light enough for black letters.
cv::Scalar colourOfClass(size_t place) {
  static const auto colours = std::to_array<cv::Scalar>({{0, 255, 0},
                                                         {0, 170, 255},
                                                         {255, 255, 0},
                                                         {255, 110, 255},
                                                         {0, 255, 255},
                                                         {255, 170, 100},
                                                         {120, 120, 255},
                                                         {255, 255, 255}});
  return colours[place % colours.size()];
}

/// OpenCV 4's fonts have only ASCII, so a label with other letters goes by its number.
std::string captionOf(const Detection& found, size_t place) {
  const bool isAscii =
      std::ranges::all_of(found.label, [](unsigned char letter) { return letter >= ' ' && letter <= '~'; });
  return isAscii ? fmt::format("{:.40} {:.2f}", found.label, found.score)
                 : fmt::format("class {} {:.2f}", place, found.score);
}

/// Above the box, or else below it, so that small objects stay visible.
void drawCaption(cv::Mat& canvas, const std::string& text, cv::Rect box, const cv::Scalar& colour) {
  const double scale = std::max(0.35, std::min(canvas.cols, canvas.rows) / 1400.0);
  const int thickness = std::max(1, cvRound(1.5 * scale));
  int descent = 0;
  const cv::Size letters = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, thickness, &descent);
  const cv::Size size(letters.width + 2, letters.height + descent + 2);
  const bool fitsBelow = box.br().y + size.height <= canvas.rows;
  const cv::Point corner(std::max(0, std::min(box.x, canvas.cols - size.width)),
                         box.y >= size.height ? box.y - size.height : (fitsBelow ? box.br().y : box.y));
  cv::rectangle(canvas, cv::Rect(corner, size), colour, cv::FILLED);
  cv::putText(canvas, text, corner + cv::Point(1, letters.height + 1), cv::FONT_HERSHEY_SIMPLEX, scale, {},
              thickness, cv::LINE_AA);
}

}  // namespace

cv::Mat withBoxesDrawn(const cv::Mat& pixels, std::span<const Detection> detections,
                       const std::vector<std::string>& labels) {
  cv::Mat canvas;
  pixels.channels() == 1 ? cv::cvtColor(pixels, canvas, cv::COLOR_GRAY2BGR) : pixels.copyTo(canvas);
  const int thickness = std::max(1, std::min(canvas.cols, canvas.rows) / 300);
  // The best come last, and so lie on top.
  for (size_t i = detections.size(); i-- > 0;) {
    const Detection& found = detections[i];
    const size_t place = std::ranges::find(labels, found.label) - labels.begin();
    cv::rectangle(canvas, found.box, colourOfClass(place), thickness);
    drawCaption(canvas, captionOf(found, place), found.box, colourOfClass(place));
  }
  return canvas;
}

}  // namespace cascade
