#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <bit>
#include <mutex>
#include <numeric>

#include "features/base/opencv_view.hpp"
#include "features/base/processor.hpp"
#include "features/surf/surf_engine.hpp"
#include "features/surf/surf_orientation.hpp"
#include "features/surf/surf_patch.hpp"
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

/// Searches some rows of an octave's samples. The first and last layers are not searched, and so they are
/// computed only around the few samples that beat all their other neighbours.
class BandSearch {
 public:
  static constexpr int rows = 64;

  BandSearch(const PeakFinder& finder, int octave, int layers, int top)
      : finder_(finder),
        octave_(octave),
        layers_(layers),
        top_(top),
        pitch_((size().width >> octave) + maxLanes),
        responses_(cv::Mat1f::zeros(3, pitch_ * (rows + 2))) {
    for (int layer = 0; layer < layers + 2; ++layer)
      filters_.emplace_back(octave, layer, finder.image.pitch());
  }

  std::vector<SurfPoint> peaks() {
    std::vector<SurfPoint> points;
    respond(1);
    for (int layer = 1; layer <= layers_; ++layer) {
      const Rect searched = searchedSamples(size(), octave_, layer);
      if (searched.width <= 0 || searched.height <= 0) break;
      if (layer < layers_) respond(layer + 1);
      for (int y = std::max(top_, searched.y); y < std::min(top_ + rows, searched.y + searched.height); ++y) {
        findMaxima(at(layer, 0, y), pitch_, searched.x, searched.x + searched.width, finder_.threshold,
                   maxima_);
        for (const int x : maxima_) {
          if (SurfPoint point; isKeypoint(layer, x, y, point)) points.push_back(point);
        }
      }
    }
    return points;
  }

 private:
  Size size() const { return finder_.image.pixels.size; }
  /// Three layers are held at a time.
  float* at(int layer, int x, int y) { return responses_[layer % 3] + (y - top_ + 1) * pitch_ + x; }

  void respond(int layer) {
    const HessianFilter& filter = filters_[layer];
    for (int y = top_ - 1; y <= top_ + rows; ++y) {
      if (!filter.fits(y, size().height)) continue;
      respondRow(filter, finder_.image.at(0, filter.cornerOf(y)),
                 (size().width - filter.size) / filter.step + 1, at(layer, filter.margin, y));
    }
  }

  /// Whether a sample beats its nine neighbours in the layer `other`.
  bool beats(int layer, int other, int x, int y) {
    const HessianFilter& filter = filters_[other];
    // The middle one first, which is the likeliest to be higher.
    for (const int i : {4, 1, 3, 5, 7, 0, 2, 6, 8}) {
      const int column = x + i % 3 - 1;
      const int row = y + i / 3 - 1;
      float& response = *at(other, column, row);
      if (other == 0 || other > layers_)
        response = filter.response(finder_.image.at(filter.cornerOf(column), filter.cornerOf(row)));
      if (response >= *at(layer, x, y)) return false;
    }
    return true;
  }

  bool isKeypoint(int layer, int x, int y, SurfPoint& point) {
    const int inward = layer == 1 ? 1 : -1;
    return beats(layer, layer + inward, x, y) && beats(layer, layer - inward, x, y) &&
           finder_.find(filters_[layer], octave_, x, y,
                        {{at(layer - 1, x, y), at(layer, x, y), at(layer + 1, x, y)}, pitch_}, point);
  }

  const PeakFinder& finder_;
  int octave_;
  int layers_;
  int top_;
  int pitch_;
  cv::Mat1f responses_;
  std::vector<HessianFilter> filters_;
  std::vector<int> maxima_;
};

template <bool extended>
void describePatch(const SurfPatch& patch, float* descriptor) {
  constexpr int perRegion = extended ? 8 : 4;
  const SurfTables& tables = surfTables();
  for (int region = 0; region < regionCount; ++region)
    describeRegion(patch.data(), tables, region, extended, descriptor + region * perRegion);
  const float scale = unitScale(descriptor, regionCount * perRegion);
  for (int i = 0; i < regionCount * perRegion; ++i) descriptor[i] *= scale;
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
      const Rect searched = searchedSamples(finder.image.pixels.size, octave, 1);
      if (searched.width <= 0) return;
      tbb::parallel_for(searched.y, searched.y + searched.height, BandSearch::rows, [&](int top) {
        const std::vector<SurfPoint> found = BandSearch(finder, octave, options_.layers, top).peaks();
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

  /// Sets the keypoints' angles, and makes their descriptors.
  void describe(const SummedImage& image, SurfFeatures& result) const {
    std::vector<cv::KeyPoint>& keypoints = result.keypoints;
    result.descriptors.create(static_cast<int>(keypoints.size()), descriptorLength(options_), CV_32F);
    // From top to bottom, so that the pixels stay in the cache.
    std::vector<int> order(keypoints.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int i) { return keypoints[i].pt.y; });
    const PatchSampler sampler(image.pixels);
    tbb::parallel_for(size_t{0}, order.size(), [&](size_t turn) {
      cv::KeyPoint& keypoint = keypoints[order[turn]];
      keypoint.angle = options_.upright
                           ? uprightAngle
                           : orientationOf(image, surfTables(), std::bit_cast<SurfPoint>(keypoint));
      const SurfPatch patch =
          sampler.patchOf({image.pixels.size, std::bit_cast<SurfPoint>(keypoint), options_.upright});
      auto* descriptor = result.descriptors.ptr<float>(order[turn]);
      options_.extended ? describePatch<true>(patch, descriptor) : describePatch<false>(patch, descriptor);
    });
  }

  template <class KeypointsOf>
  void describeAll(const std::vector<cv::Mat>& images, const KeypointsOf& keypointsOf) {
    results_.assign(images.size(), {});
    const auto describeImage = [&](size_t i) {
      const GreySums image(images[i]);
      SurfFeatures& result = results_[i];
      result.keypoints = keypointsOf(i, image.view());
      describe(image.view(), result);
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
