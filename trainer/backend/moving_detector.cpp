#include "trainer/backend/moving_detector.hpp"

#include <mutex>

#include "trainer/backend/stopwatch.hpp"

namespace cascade {
namespace {

class MovingDetector final : public ObjectDetector {
 public:
  MovingDetector(const DetectionModel& model, Runtime& runtime, Seconds gpuStart)
      : model_(model), runtime_(runtime), gpuStart_(gpuStart) {
    Runtime onCpu;
    onCpu.enginesToCome = std::async(std::launch::deferred, onCpu.openEngines);
    current_ = makeDetector(model, onCpu);
    device = current_->device;
  }

  std::vector<WindowGroup> detect(const cv::Mat& image, const DetectSettings& settings) override {
    const Stopwatch watch;
    std::vector<WindowGroup> found = chosen()->detect(image, settings);
    const Seconds end = age_.elapsed();
    const std::scoped_lock lock(mutex_);
    // Calls that overlap count once, and the time between calls not at all.
    busy_ += std::min(watch.elapsed(), end - lastEnd_);
    lastEnd_ = end;
    ++done_;
    return found;
  }

  void expectImages(size_t count) override {
    const std::scoped_lock lock(mutex_);
    expected_ = count;
  }

 private:
  /// The pictures to come are taken to be like those so far. If their number is unknown, it is as many again.
  Seconds workLeft() const {
    if (done_ == 0) return {};
    const size_t left = expected_ > done_ ? expected_ - done_ : done_;
    return busy_ * static_cast<double>(left) / static_cast<double>(done_);
  }

  std::shared_ptr<ObjectDetector> chosen() {
    const std::scoped_lock lock(mutex_);
    if (!isMoving_ && workLeft() > 2 * gpuStart_) {
      isMoving_ = true;
      next_ = std::async(std::launch::async, [this] { return makeDetector(model_, runtime_); });
    }
    if (next_.valid() && next_.wait_for(Seconds(0)) == std::future_status::ready) {
      current_ = next_.get();
      runtime_.log.info("device for the rest: {}", current_->device);
    }
    return current_;
  }

  const DetectionModel& model_;
  Runtime& runtime_;
  Seconds gpuStart_;
  std::mutex mutex_;
  Stopwatch age_;
  Seconds busy_{}, lastEnd_{};
  size_t done_ = 0, expected_ = 0;
  bool isMoving_ = false;
  std::shared_ptr<ObjectDetector> current_;
  std::future<std::unique_ptr<ObjectDetector>> next_;
};

}  // namespace

std::unique_ptr<ObjectDetector> makeMovingDetector(const DetectionModel& model, Runtime& runtime) {
  if (!model.cascade || !runtime.gpuStart) return makeDetector(model, runtime);
  return std::make_unique<MovingDetector>(model, runtime, *runtime.gpuStart);
}

}  // namespace cascade
