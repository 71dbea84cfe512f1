#include "features/base/arguments.hpp"
#include "features/base/device_queue.hpp"
#include "features/filter/filter_engine.hpp"

namespace cascade {

struct BasicFilter::State {
  State(const BasicDevice& device, FilterPlan given)
      : queue(device.queue_), plan(std::move(given)), engine(queue->makeFilter(plan)) {}

  std::shared_ptr<DeviceQueue> queue;
  FilterPlan plan;
  std::unique_ptr<FilterEngine> engine;
  std::vector<cv::Mat> images;  ///< held here, since the caller's list may also be that of the results
};

BasicFilter::BasicFilter(std::unique_ptr<State> state) : state_(std::move(state)) {}
BasicFilter::BasicFilter(const cv::Mat& kernel, const FilterOptions& options, const BasicDevice& device)
    : BasicFilter(std::make_unique<State>(device, FilterPlan(kernel, options))) {}
BasicFilter::BasicFilter(BasicFilter&&) noexcept = default;
BasicFilter& BasicFilter::operator=(BasicFilter&&) noexcept = default;
BasicFilter::~BasicFilter() = default;

BasicFilter BasicFilter::separable(const cv::Mat& kernelX, const cv::Mat& kernelY,
                                   const FilterOptions& options, const BasicDevice& device) {
  return BasicFilter(std::make_unique<State>(device, FilterPlan(kernelX, kernelY, options)));
}

void BasicFilter::applyAsync(const std::vector<cv::Mat>& images, std::vector<cv::Mat>& results,
                             Memory memory) {
  State& state = *state_;
  requireImages(images);
  for (const cv::Mat& image : images) state.plan.resultType(image);
  state.images = images;
  results.resize(images.size());
  for (size_t i = 0; i < results.size(); ++i)
    state.queue->prepare(results[i], state.images[i].size(), state.plan.resultType(state.images[i]), memory);
  state.engine->applyAsync(state.images, results);
  state.images.clear();
}

std::vector<cv::Mat> BasicFilter::apply(const std::vector<cv::Mat>& images) {
  std::vector<cv::Mat> results;
  applyAsync(images, results);
  state_->queue->wait();
  return results;
}

}  // namespace cascade
