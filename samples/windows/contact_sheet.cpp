#include "samples/windows/contact_sheet.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

size_t writeContactSheet(const OutputFile& file, const WindowSet& samples, double scale) {
  constexpr int longestSide = 4096;
  constexpr int gap = 2;
  const auto scaled = [&](int side) {
    return cvRound(std::clamp<double>(side * scale, 1, longestSide - gap));
  };
  const cv::Size tile(scaled(samples.window().width), scaled(samples.window().height));
  const cv::Size cell = tile + cv::Size(gap, gap);
  const auto shown = static_cast<int>(
      std::min<size_t>(samples.size(), size_t{1} * (longestSide / cell.width) * (longestSide / cell.height)));
  const int columns =
      std::clamp(cvCeil(std::sqrt(1.0 * shown * cell.height / cell.width)), 1, longestSide / cell.width);
  cv::Mat sheet(std::max(1, divideUp(shown, columns)) * cell.height, columns * cell.width, CV_8UC1,
                cv::Scalar(255));
  for (int i = 0; i < shown; ++i) {
    const cv::Point corner(i % columns * cell.width + gap / 2, i / columns * cell.height + gap / 2);
    cv::resize(asMat({samples[i * samples.size() / shown], samples.window()}), sheet(cv::Rect(corner, tile)),
               tile, 0, 0, cv::INTER_NEAREST);
  }
  writeImage(file, sheet);
  return shown;
}

}  // namespace cascade
