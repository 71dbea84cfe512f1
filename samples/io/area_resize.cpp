#include "samples/io/area_resize.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/resize.hpp"

namespace cascade {
namespace {

/// What one source pixel gives to one target pixel, along one axis.
struct AreaShare {
  int from;
  int to;
  float weight;
};

/// In the order of the target's pixels.
std::vector<AreaShare> areaShares(int source, int target) {
  constexpr double leastOverlap = 1e-3;
  const double step = resizeStep(source, target);
  std::vector<AreaShare> shares;
  for (int to = 0; to < target; ++to) {
    const double start = to * step;
    const double end = start + step;
    const double length = std::min(step, source - start);
    const int last = std::min(cvFloor(end), source - 1);
    const int first = std::min(cvCeil(start), last);
    const auto add = [&](int from, double overlap) {
      if (overlap > leastOverlap) shares.push_back({from, to, static_cast<float>(overlap / length)});
    };
    add(first - 1, first - start);
    for (int from = first; from < last; ++from) add(from, 1);
    add(last, std::min({end - last, 1.0, length}));
  }
  return shares;
}

template <ptrdiff_t channels>
void addAcross(const std::vector<AreaShare>& shares, const uint8_t* __restrict pixels, float* row) {
  for (const auto [from, to, weight] : shares) {
    for (int i = 0; i < channels; ++i)
      row[to * channels + i] += weight * static_cast<float>(pixels[from * channels + i]);
  }
}

bool isWholeStep(int source, int target) {
  const double step = resizeStep(source, target);
  return std::abs(step - cvRound(step)) < DBL_EPSILON;
}

}  // namespace

cv::Mat resizedByArea(const cv::Mat& image, cv::Size size) {
  CV_Assert(image.type() == CV_8UC1 || image.type() == CV_8UC3);
  cv::Mat result(size, image.type());
  // OpenCV works in integers where it enlarges, or shrinks by whole steps.
  if (size.width > image.cols || size.height > image.rows ||
      (isWholeStep(image.cols, size.width) && isWholeStep(image.rows, size.height))) {
    cv::resize(image, result, size, 0, 0, cv::INTER_AREA);
    return result;
  }
  const std::vector<AreaShare> across = areaShares(image.cols, size.width);
  const std::vector<AreaShare> down = areaShares(image.rows, size.height);
  std::vector<float> row(static_cast<size_t>(size.width) * image.channels());
  std::vector<float> sums(row.size());
  for (size_t i = 0; i < down.size(); ++i) {
    if (i == 0 || down[i].from != down[i - 1].from) {
      std::ranges::fill(row, 0);
      (image.channels() == 1 ? addAcross<1> : addAcross<3>)(across, image.ptr(down[i].from), row.data());
    }
    for (size_t x = 0; x < row.size(); ++x) sums[x] += down[i].weight * row[x];
    if (i + 1 == down.size() || down[i + 1].to != down[i].to) {
      std::ranges::transform(sums, result.ptr(down[i].to),
                             [](float sum) { return cv::saturate_cast<uint8_t>(sum); });
      std::ranges::fill(sums, 0);
    }
  }
  return result;
}

}  // namespace cascade
