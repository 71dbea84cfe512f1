#include <algorithm>
#include <numeric>

#include "features/base/arguments.hpp"
#include "features/base/device_queue.hpp"
#include "features/base/opencv_view.hpp"
#include "features/surf/surf_description.hpp"
#include "features/surf/surf_engine.hpp"

namespace cascade {
namespace {

SurfOptions checked(const SurfOptions& options) {
  requireArgument(options.threshold >= 0, "the SURF threshold is {}, and must be at least 0",
                  options.threshold);
  requireArgument(options.octaves >= 1 && options.octaves <= 12, "SURF takes 1 to 12 octaves, not {}",
                  options.octaves);
  requireArgument(options.layers >= 1 && options.layers <= 32, "SURF takes 1 to 32 layers, not {}",
                  options.layers);
  requireArgument(options.strongest >= 0, "SURF cannot keep the strongest {} keypoints", options.strongest);
  return options;
}

/// A Gaussian that sums to 1. OpenCV 4.6's cv::getGaussianKernel is too narrow when the count is even.
std::vector<float> gaussianWeights(int count, double sigma) {
  std::vector<float> weights(count);
  for (int i = 0; i < count; ++i)
    weights[i] = static_cast<float>(std::exp(-0.5 * std::pow((i - (count - 1) * 0.5) / sigma, 2)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (float& weight : weights) weight = static_cast<float>(weight / sum);
  return weights;
}

/// For keypoints that the caller gives. Detected ones always can be, since their filter lies in the image.
bool canBeDescribed(const cv::KeyPoint& keypoint, Size image, bool upright) {
  // Below this size OpenCV's wavelets have no pixels, and past the other limit positions overflow.
  constexpr float leastSize = 2;
  constexpr float most = 1e8;
  requireArgument(keypoint.size >= leastSize && keypoint.size <= most && std::abs(keypoint.pt.x) <= most &&
                      std::abs(keypoint.pt.y) <= most,
                  "a keypoint at {}, {} has the size {}; sizes start at {}, and all three end at {}",
                  keypoint.pt.x, keypoint.pt.y, keypoint.size, leastSize, most);
  const SurfPoint point{keypoint.pt.x, keypoint.pt.y, keypoint.size};
  if (waveletSide(point) > std::min(image.width, image.height) + 1) return false;
  return upright || std::ranges::any_of(surfTables().wavelets, [&](SurfTables::Offset offset) {
           return waveletSquare(point, offset, image).width > 0;
         });
}

}  // namespace

const SurfTables& surfTables() {
  static const SurfTables tables = [] {
    SurfTables made{};
    constexpr int radius = 6;
    const std::vector<float> weights = gaussianWeights(2 * radius + 1, 2.5);
    SurfTables::Offset* next = made.wavelets;
    for (int x = -radius; x <= radius; ++x) {
      for (int y = -radius; y <= radius; ++y) {
        if (x * x + y * y <= radius * radius) *next++ = {x, y, weights[x + radius] * weights[y + radius]};
      }
    }
    std::ranges::copy(gaussianWeights(patchSide - 1, 3.3F), made.gaussian);
    return made;
  }();
  return tables;
}

struct BasicSurf::State {
  std::shared_ptr<DeviceQueue> queue;
  SurfOptions options;
  std::unique_ptr<SurfEngine> engine = queue->makeSurf(options);
  bool started = false;

  void requireReadyFor(const std::vector<cv::Mat>& images) const {
    requireArgument(!started, "Surf::finish must follow detectAsync and describeAsync");
    requireImages(images);
    for (size_t i = 0; i < images.size(); ++i) {
      requireArgument(images[i].depth() == CV_8U && images[i].channels() != 2 && images[i].channels() <= 4,
                      "SURF takes 8-bit grey, BGR or BGRA, and image {} is none of them", i);
    }
  }
};

BasicSurf::BasicSurf(const SurfOptions& options, const BasicDevice& device)
    : state_(new State{device.queue_, checked(options)}) {}
BasicSurf::BasicSurf(BasicSurf&&) noexcept = default;
BasicSurf& BasicSurf::operator=(BasicSurf&&) noexcept = default;
BasicSurf::~BasicSurf() = default;

bool BasicSurf::isBuiltIn() { return true; }

void BasicSurf::detectAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks) {
  state_->requireReadyFor(images);
  requireArgument(masks.empty() || masks.size() == images.size(), "there are {} masks for {} images",
                  masks.size(), images.size());
  for (size_t i = 0; i < masks.size(); ++i) {
    requireArgument(masks[i].empty() || (masks[i].type() == CV_8UC1 && masks[i].size == images[i].size),
                    "mask {} is not 8-bit grey of its image's size, {}x{}", i, images[i].cols,
                    images[i].rows);
  }
  state_->engine->detectAsync(images, masks.empty() ? std::vector<cv::Mat>(images.size()) : masks);
  state_->started = true;
}

void BasicSurf::describeAsync(const std::vector<cv::Mat>& images,
                              const std::vector<std::vector<cv::KeyPoint>>& keypoints) {
  state_->requireReadyFor(images);
  requireArgument(keypoints.size() == images.size(), "there are {} lists of keypoints for {} images",
                  keypoints.size(), images.size());
  std::vector<std::vector<cv::KeyPoint>> kept(images.size());
  for (size_t i = 0; i < images.size(); ++i) {
    std::ranges::copy_if(keypoints[i], std::back_inserter(kept[i]), [&](const cv::KeyPoint& keypoint) {
      return canBeDescribed(keypoint, asSize(images[i].size()), state_->options.upright);
    });
  }
  state_->engine->describeAsync(images, std::move(kept));
  state_->started = true;
}

std::vector<SurfFeatures> BasicSurf::finish(Memory memory) {
  requireArgument(std::exchange(state_->started, false),
                  "Surf::finish needs a detectAsync or describeAsync before it");
  return state_->engine->finish(memory);
}

std::vector<SurfFeatures> BasicSurf::detect(const std::vector<cv::Mat>& images,
                                            const std::vector<cv::Mat>& masks) {
  detectAsync(images, masks);
  return finish();
}

std::vector<SurfFeatures> BasicSurf::describe(const std::vector<cv::Mat>& images,
                                              const std::vector<std::vector<cv::KeyPoint>>& keypoints) {
  describeAsync(images, keypoints);
  return finish();
}

}  // namespace cascade
