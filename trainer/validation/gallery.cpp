#include "trainer/validation/gallery.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

/// A square around the box, which is outlined.
cv::Mat thumbnailOf(const cv::Mat& pixels, Rect box) {
  constexpr int side = 112;
  const double scale = side / (1.5 * std::max(box.width, box.height));
  const int reach = cvCeil(side / scale / 2);
  const cv::Point centre(box.x + box.width / 2, box.y + box.height / 2);
  const cv::Rect part =
      cv::Rect(centre.x - reach, centre.y - reach, 2 * reach, 2 * reach) & cv::Rect({}, pixels.size());
  const auto placed = [&](cv::Rect from) {
    const auto at = [&](cv::Point point) { return cv::Point(side / 2, side / 2) + (point - centre) * scale; };
    return cv::Rect(at(from.tl()), at(from.br())) & cv::Rect(0, 0, side, side);
  };
  cv::Mat thumbnail(side, side, pixels.type(), cv::Scalar::all(40));
  if (!placed(part).empty())
    cv::resize(pixels(part), thumbnail(placed(part)), placed(part).size(), 0, 0,
               scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  if (thumbnail.channels() == 1) cv::cvtColor(thumbnail, thumbnail, cv::COLOR_GRAY2BGR);
  cv::rectangle(thumbnail, placed(asCvRect(box)), {0, 200, 255}, 2);
  return thumbnail;
}

}  // namespace

Gallery::Gallery(std::vector<GalleryItem> items, const cv::Mat& pixels) : items_(std::move(items)) {
  trim();
  for (GalleryItem& item : items_) item.thumbnail = thumbnailOf(pixels, item.box);
}

void Gallery::add(const Gallery& other) {
  items_.insert(items_.end(), other.items_.begin(), other.items_.end());
  trim();
}

void Gallery::trim() {
  std::ranges::stable_sort(items_, std::greater(), &GalleryItem::rank);
  if (items_.size() > capacity) items_.resize(capacity);
}

void MeanImage::add(const cv::Mat& grey, Rect box, Size window) {
  cv::Mat resized;
  cv::resize(grey(asCvRect(box)), resized, {2 * window.width, 2 * window.height}, 0, 0, cv::INTER_AREA);
  if (sums_.empty()) sums_ = cv::Mat1d::zeros(resized.size());
  cv::accumulate(resized, sums_);
}

void MeanImage::add(const MeanImage& other) {
  if (other.sums_.empty()) return;
  if (sums_.empty()) sums_ = cv::Mat1d::zeros(other.sums_.size());
  sums_ += other.sums_;
}

cv::Mat MeanImage::picture() const {
  cv::Mat grey;
  if (!sums_.empty()) cv::normalize(sums_, grey, 30, 225, cv::NORM_MINMAX, CV_8U);
  return grey;
}

}  // namespace cascade
