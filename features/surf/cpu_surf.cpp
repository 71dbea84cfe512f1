#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <bit>
#include <mutex>

#include "features/base/opencv_view.hpp"
#include "features/surf/surf_engine.hpp"
#include "features/surf/surf_rows.hpp"

namespace cascade {
namespace {

/// Owns the grey image and the integral image that a SummedImage points to.
class GreySums {
 public:
  explicit GreySums(const cv::Mat& image) : grey_(image.size()) {
    if (image.empty()) return;
    const int channels = image.channels();
    for (int y = 0; y < image.rows; ++y) {
      const uint8_t* pixels = image.ptr(y);
      std::generate_n(grey_[y], image.cols,
                      [&] { return greyOf(std::exchange(pixels, pixels + channels), channels); });
    }
    sums_.resize(static_cast<size_t>(image.cols + 1) * (image.rows + 1));
    uint32_t* entry = sums_.data() + image.cols + 1;
    for (int y = 0; y < image.rows; ++y, entry += image.cols + 1) {
      uint32_t sum = 0;
      for (int x = 1; x <= image.cols; ++x) entry[x] = entry[x - image.cols - 1] + (sum += grey_(y, x - 1));
    }
  }

  SummedImage view() const { return {asRaster(grey_), sums_.empty() ? nullptr : sums_.data()}; }

 private:
  cv::Mat1b grey_;
  std::vector<uint32_t> sums_;
};

/// The keypoints among `count` rows of an octave's samples, from `top` on. Three layers are held at a time.
std::vector<SurfPoint> peaksInBand(const PeakFinder& finder, int octave, int layers, int top, int count) {
  const Size size = finder.image.pixels.size;
  const int pitch = size.width >> octave;
  cv::Mat1f responses(3, pitch * (count + 2));
  std::vector<SurfPoint> points;
  HessianFilter previous;
  for (int layer = 0; layer < layers + 2; ++layer) {
    const Rect searched = searchedSamples(size, octave, std::max(1, layer - 1));
    if (searched.width <= 0 || searched.height <= 0) break;
    const HessianFilter filter(octave, layer, finder.image.pitch());
    for (int row = 0; row < count + 2; ++row) {
      if (!filter.fits(top + row - 1, size.height)) continue;
      respondRow(filter, finder.image.at(0, filter.cornerOf(top + row - 1)),
                 (size.width - filter.size) / filter.step + 1,
                 responses[layer % 3] + row * pitch + filter.margin);
    }
    const int end = layer < 2 ? 0 : std::min(top + count, searched.y + searched.height);
    for (int y = std::max(top, searched.y); y < end; ++y) {
      for (int x = searched.x; x < searched.x + searched.width; ++x) {
        const auto at = [&](int back) { return responses[(layer - back) % 3] + (y - top + 1) * pitch + x; };
        if (*at(1) <= finder.threshold) continue;
        SurfPoint point;
        if (finder.find(previous, octave, x, y, {{at(2), at(1), at(0)}, pitch}, point))
          points.push_back(point);
      }
    }
    previous = filter;
  }
  return points;
}

class CpuSurf final : public SurfEngine {
 public:
  explicit CpuSurf(const SurfOptions& options) : options_(options) {}

  void detectAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks) override {
    describeAll(images, [&](size_t i, const SummedImage& image) {
      const GreySums mask(masks[i].empty() ? cv::Mat() : cv::Mat(cv::min(masks[i], 1)));
      return peaksOf({image, mask.view(), static_cast<float>(options_.threshold)});
    });
  }

  void describeAsync(const std::vector<cv::Mat>& images,
                     std::vector<std::vector<cv::KeyPoint>> keypoints) override {
    describeAll(images, [&](size_t i, const SummedImage&) { return std::move(keypoints[i]); });
  }

  std::vector<SurfFeatures> finish(Memory /*memory*/) override { return std::move(results_); }

 private:
  std::vector<cv::KeyPoint> peaksOf(const PeakFinder& finder) const {
    std::vector<SurfPoint> points;
    std::mutex adding;
    tbb::parallel_for(0, options_.octaves, [&](int octave) {
      constexpr int bandRows = 64;
      const Rect searched = searchedSamples(finder.image.pixels.size, octave, 1);
      tbb::parallel_for(searched.y, searched.y + searched.height, bandRows, [&](int top) {
        const std::vector<SurfPoint> found = peaksInBand(finder, octave, options_.layers, top, bandRows);
        const std::lock_guard lock(adding);
        points.insert(points.end(), found.begin(), found.end());
      });
    });
    std::ranges::sort(points, [](const SurfPoint& a, const SurfPoint& b) { return isStronger(a, b); });
    if (options_.strongest > 0 && std::ssize(points) > options_.strongest) points.resize(options_.strongest);
    std::vector<cv::KeyPoint> keypoints(points.size());
    std::ranges::transform(points, keypoints.begin(),
                           [](SurfPoint point) { return std::bit_cast<cv::KeyPoint>(point); });
    return keypoints;
  }

  template <class KeypointsOf>
  void describeAll(const std::vector<cv::Mat>& images, const KeypointsOf& keypointsOf) {
    results_.assign(images.size(), {});
    const auto describeImage = [&](size_t i) {
      const GreySums image(images[i]);
      SurfFeatures& result = results_[i];
      result.keypoints = keypointsOf(i, image.view());
      result.descriptors.create(static_cast<int>(result.keypoints.size()), descriptorLength(options_),
                                CV_32F);
      tbb::parallel_for(0, result.descriptors.rows, [&](int row) {
        auto point = std::bit_cast<SurfPoint>(result.keypoints[row]);
        describePoint(image.view(), surfTables(), options_.upright, options_.extended, point,
                      result.descriptors.ptr<float>(row));
        result.keypoints[row].angle = point.angle;
      });
    };
    // Isolated, or a waiting thread would start other images and hold all their tables at once.
    tbb::parallel_for(size_t{0}, images.size(),
                      [&](size_t i) { tbb::this_task_arena::isolate([&] { describeImage(i); }); });
  }

  SurfOptions options_;
  std::vector<SurfFeatures> results_;
};

}  // namespace

std::unique_ptr<SurfEngine> makeCpuSurf(const SurfOptions& options) {
  return std::make_unique<CpuSurf>(options);
}

}  // namespace cascade
