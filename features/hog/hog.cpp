#include <optional>

#include "features/base/arguments.hpp"
#include "features/base/box_groups.hpp"
#include "features/base/device_queue.hpp"
#include "features/base/opencv_view.hpp"
#include "features/hog/hog_engine.hpp"

namespace cascade {
namespace {

void requireHogImages(const std::vector<cv::Mat>& images) {
  requireImages(images);
  for (size_t i = 0; i < images.size(); ++i) {
    requireArgument(images[i].type() == CV_8UC1 || images[i].type() == CV_8UC3,
                    "HOG takes 8-bit grey or BGR, and image {} is neither", i);
  }
}

cv::Rect boxOfHit(const HogField& field, int window, cv::Size size) {
  const int x = field.region.x + window % field.windows.width * field.windowStep.width * field.step.width;
  const int y = field.region.y + window / field.windows.width * field.windowStep.height * field.step.height;
  return {cvRound(x * field.scale), cvRound(y * field.scale), cvRound(size.width * field.scale),
          cvRound(size.height * field.scale)};
}

std::vector<HogDetection> groupedHits(const std::vector<HogDetection>& hits, int threshold) {
  std::vector<Rect> boxes(hits.size());
  std::ranges::transform(hits, boxes.begin(), [](const HogDetection& hit) { return asRect(hit.box); });
  std::vector<HogDetection> groups;
  for (const BoxGroup& group : groupBoxes(boxes, threshold, MeanIn::f64)) {
    const size_t best = std::ranges::max(group.members, {}, [&](size_t i) { return hits[i].score; });
    groups.push_back({asCvRect(group.box), hits[best].score, static_cast<int>(group.members.size())});
  }
  return groups;
}

}  // namespace

struct BasicHog::State {
  std::shared_ptr<DeviceQueue> queue;
  HogPlan plan;
  std::unique_ptr<HogEngine> engine = queue->makeHog(plan);
  HogBatch batch = {};
  std::optional<int> groupThreshold = {};  ///< of the search that is under way

  void startBatch(const std::vector<cv::Mat>& images) {
    requireArgument(!groupThreshold, "Hog::finish must follow detectAsync");
    requireHogImages(images);
    batch.images.clear();
    batch.fields.clear();
  }
};

BasicHog::BasicHog(const HogModel& model, const BasicDevice& device)
    : state_(new State{device.queue_, HogPlan(model)}) {}
BasicHog::BasicHog(BasicHog&&) noexcept = default;
BasicHog& BasicHog::operator=(BasicHog&&) noexcept = default;
BasicHog::~BasicHog() = default;

void BasicHog::computeAsync(const std::vector<cv::Mat>& images, std::vector<cv::Mat>& descriptors,
                            const HogWindows& windows, Memory memory) {
  State& state = *state_;
  state.startBatch(images);
  descriptors.resize(images.size());
  for (size_t i = 0; i < images.size(); ++i) {
    const cv::Size size(static_cast<int>(state.plan.model.descriptorSize()),
                        state.plan.addWindows(images[i], windows, state.batch));
    state.queue->prepare(descriptors[i], size, CV_32F, memory);
  }
  state.engine->describeAsync(state.batch, descriptors);
  state.batch.images.clear();
}

std::vector<cv::Mat> BasicHog::compute(const std::vector<cv::Mat>& images, const HogWindows& windows) {
  std::vector<cv::Mat> descriptors;
  computeAsync(images, descriptors, windows);
  state_->queue->wait();
  return descriptors;
}

void BasicHog::detectAsync(const std::vector<cv::Mat>& images, const HogSearch& search) {
  State& state = *state_;
  state.startBatch(images);
  requireArgument(!state.plan.model.weights.empty(), "the HOG model has no SVM weights to detect with");
  requireArgument(std::isfinite(search.scale) && !std::isnan(search.hitThreshold),
                  "the scale and the hit threshold must be numbers");
  for (const cv::Mat& image : images) state.plan.addPyramid(image, search, state.batch);
  state.engine->scoreAsync(state.batch, search.hitThreshold);
  state.groupThreshold = search.groupThreshold;
}

std::vector<std::vector<HogDetection>> BasicHog::finish() {
  State& state = *state_;
  const std::optional<int> threshold = std::exchange(state.groupThreshold, {});
  if (!threshold) throw std::invalid_argument("Hog::finish needs a detectAsync before it");
  std::vector<HogHit> hits = state.engine->takeHits();
  std::ranges::sort(hits, {}, [](const HogHit& hit) { return std::pair(hit.field, hit.window); });
  std::vector<std::vector<HogDetection>> found(state.batch.images.size());
  for (const HogHit& hit : hits) {
    const HogField& field = state.batch.fields[hit.field];
    found[field.image].push_back({boxOfHit(field, hit.window, state.plan.model.window), hit.score});
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (*threshold > 0) found[i] = groupedHits(found[i], *threshold);
    for (HogDetection& detection : found[i]) detection.box &= cv::Rect({}, state.batch.images[i].size());
    std::erase_if(found[i], [](const HogDetection& detection) { return detection.box.empty(); });
  }
  state.batch.images.clear();
  return found;
}

std::vector<std::vector<HogDetection>> BasicHog::detect(const std::vector<cv::Mat>& images,
                                                        const HogSearch& search) {
  detectAsync(images, search);
  return finish();
}

}  // namespace cascade
