#include "trainer/checks/copy_match.hpp"
#include "features/base/opencv_geometry.hpp"

namespace cascade {
namespace {

constexpr int leastAgreeing = 8;
constexpr double leastCorrelation = 0.8;

/// To `area` pixels, or enlarged at most `mostZoom` times.
cv::Mat atArea(const cv::Mat& image, double area, double mostZoom) {
  constexpr double longestSide = 4096;
  const double scale = std::min({std::sqrt(area / static_cast<double>(image.total())), mostZoom,
                                 longestSide / std::max(image.cols, image.rows)});
  cv::Mat scaled;
  cv::resize(image, scaled, {cvCeil(image.cols * scale), cvCeil(image.rows * scale)}, 0, 0,
             scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  return scaled;
}

/// The pairs of keypoints that are each other's nearest, and clearly so.
std::array<std::vector<cv::Point2f>, 2> pairedPoints(const ImagePrint& first, const ImagePrint& second) {
  cv::Mat1f distances;
  cv::Mat1i nearest;
  cv::batchDistance(first.descriptors, second.descriptors, distances, CV_32F, nearest, cv::NORM_L2, 2);
  std::vector<int> partners(second.points.size(), -1);
  for (int i = 0; i < nearest.rows; ++i) {
    int& partner = partners[nearest(i, 0)];
    if (distances(i, 0) < 0.8 * distances(i, 1) && (partner < 0 || distances(i, 0) < distances(partner, 0)))
      partner = i;
  }
  std::array<std::vector<cv::Point2f>, 2> pairs;
  for (size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] < 0) continue;
    pairs[0].push_back(first.points[partners[i]]);
    pairs[1].push_back(second.points[i]);
  }
  return pairs;
}

/// The median over the tiles in which either image has detail, so that filled corners, bars and captions do
/// not hide a copy.
double typicalCorrelation(const cv::Mat1f& first, const cv::Mat1f& second) {
  constexpr int side = 16;
  constexpr double leastDetail = 1;  // in grey levels; less is mostly noise
  std::vector<double> correlations;
  for (int y = 0; y < first.rows; y += side) {
    for (int x = 0; x < first.cols; x += side) {
      const cv::Rect tile = cv::Rect(x, y, side, side) & cv::Rect({}, first.size());
      const double ours = cv::norm(first(tile));
      const double theirs = cv::norm(second(tile));
      if (std::max(ours, theirs) >= leastDetail * side)
        correlations.push_back(first(tile).dot(second(tile)) / std::max(1.0, ours * theirs));
    }
  }
  std::ranges::sort(correlations);
  return correlations.empty() ? 0 : correlations[(correlations.size() - 1) / 2];
}

struct Overlay {
  double targetShare = 0;
  double sourceShare = 0;
  double correlation = 0;
};

/// Lays `source` over `target`, which must be the coarser. Smooth shading is left out of the correlation,
/// since unrelated pictures share much of it.
Overlay overlay(const cv::Mat& source, const cv::Mat& target, const cv::Matx23d& map, double areaScale) {
  cv::Mat smoothed;
  cv::Mat laid;
  cv::Mat covered;
  cv::GaussianBlur(source, smoothed, {}, 0.01 + 0.5 * std::sqrt(1 / areaScale - 1));
  cv::warpAffine(smoothed, laid, map, target.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::warpAffine(cv::Mat1b(source.size(), 255), covered, map, target.size(), cv::INTER_NEAREST);
  const double area = cv::countNonZero(covered);
  cv::erode(covered, covered, {}, {-1, -1}, 3, cv::BORDER_CONSTANT, 0);
  const auto detail = [&](const cv::Mat1f& image) {
    cv::Mat1f fine;
    cv::Mat1f coarse;
    cv::GaussianBlur(image, fine, {}, 1);
    cv::GaussianBlur(image, coarse, {}, 3);
    return cv::Mat1f(fine - coarse).setTo(0, ~covered);
  };
  return {area / static_cast<double>(target.total()), area / areaScale / static_cast<double>(source.total()),
          typicalCorrelation(detail(laid), detail(target))};
}

}  // namespace

SurfOptions surfForCopies() { return {.threshold = 30, .strongest = 400}; }

ImagePrint::ImagePrint(const cv::Mat& grey, BasicSurf& surf) {
  // At one size, a rescaled copy has its original's keypoints.
  const cv::Mat working = atArea(grey, 400 * 400, 3);
  sketch = atArea(working, 240 * 240, 1 / std::max(1.0, 1.0 * working.cols / grey.cols));
  SurfFeatures features = std::move(surf.detect({working}).front());
  descriptors = features.descriptors;
  const auto inSketch = [](float place, int from, int to) { return (place + 0.5F) * to / from - 0.5F; };
  for (const cv::KeyPoint& keypoint : features.keypoints)
    points.emplace_back(inSketch(keypoint.pt.x, working.cols, sketch.cols),
                        inSketch(keypoint.pt.y, working.rows, sketch.rows));
}

bool ImagePrint::isUsable() const { return std::ssize(points) >= leastAgreeing; }

std::optional<CopyMatch> matchCopies(const ImagePrint& first, const ImagePrint& second) {
  if (!first.isUsable() || !second.isUsable()) return std::nullopt;
  const auto [from, to] = pairedPoints(first, second);
  if (std::ssize(from) < leastAgreeing) return std::nullopt;
  std::vector<uint8_t> agreeing;
  const cv::Mat found = cv::estimateAffine2D(from, to, agreeing, cv::RANSAC, 2);
  const auto count = static_cast<int>(std::ranges::count(agreeing, 1));
  if (found.empty() || count < leastAgreeing) return std::nullopt;

  const cv::Matx23d map = found;
  cv::Vec2d stretches;
  cv::SVD::compute(map.get_minor<2, 2>(0, 0), stretches);
  constexpr double mostStretch = 3;
  constexpr double mostZoom = 8;
  const bool isLikely =
      stretches[0] < std::min(mostStretch * stretches[1], mostZoom) && stretches[1] > 1 / mostZoom;
  if (!isLikely) return std::nullopt;
  const double areaScale = stretches[0] * stretches[1];
  cv::Matx23d back;
  cv::invertAffineTransform(map, back);
  const Overlay both = areaScale < 1 ? overlay(first.sketch, second.sketch, map, areaScale)
                                     : overlay(second.sketch, first.sketch, back, 1 / areaScale);
  // A logo or a caption that both carry is no copy.
  if (both.correlation < leastCorrelation || std::max(both.sourceShare, both.targetShare) < 0.25)
    return std::nullopt;
  return CopyMatch{count, std::min(1.0, areaScale < 1 ? both.sourceShare : both.targetShare),
                   both.correlation};
}

}  // namespace cascade
