#include "features/base/device_queue.hpp"

#include "features/base/arguments.hpp"
#include "features/base/processor.hpp"
#include "features/filter/filter_engine.hpp"
#include "features/hog/hog_engine.hpp"
#include "features/surf/surf_engine.hpp"

namespace cascade {
namespace {

class CpuQueue final : public DeviceQueue {
 public:
  explicit CpuQueue(std::string remark) : remark_(std::move(remark)) {}

  std::string description() const override { return cpuDescription() + remark_; }
  bool isGpu() const override { return false; }
  cv::Mat allocate(cv::Size size, int type, Memory /*memory*/) override { return {size, type}; }
  Memory memoryOf(const cv::Mat& /*image*/) const override { return Memory::host; }
  void copyAsync(const cv::Mat& source, const cv::Mat& target) override { source.copyTo(target); }
  void wait() override {}

  std::unique_ptr<HogEngine> makeHog(const HogPlan& plan) override { return makeCpuHog(plan); }
  std::unique_ptr<FilterEngine> makeFilter(const FilterPlan& plan) override { return makeCpuFilter(plan); }
  std::unique_ptr<SurfEngine> makeSurf([[maybe_unused]] const SurfOptions& options) override {
#if CASCADE_SURF
    return makeCpuSurf(options);
#else
    return nullptr;
#endif
  }

 private:
  std::string remark_;
};

}  // namespace

void DeviceQueue::prepare(cv::Mat& output, cv::Size size, int type, Memory memory) {
  if (output.dims == 2 && output.size() == size && output.type() == type) return;
  output = size.empty() ? cv::Mat(size, type) : allocate(size, type, memory);
}

std::shared_ptr<DeviceQueue> makeCpuQueue(std::string remark) {
  return std::make_shared<CpuQueue>(std::move(remark));
}

std::string BasicDevice::description() const { return queue_->description(); }

cv::Mat BasicDevice::allocate(cv::Size size, int type, Memory memory) const {
  requireArgument(size.width >= 0 && size.height >= 0, "an image cannot be {}x{}", size.width, size.height);
  cv::Mat image;
  queue_->prepare(image, size, type, memory);
  return image;
}

void BasicDevice::copyAsync(const cv::Mat& source, cv::Mat& target, Memory memory) const {
  requireArgument(source.dims <= 2, "an image has 2 dimensions, not {}", source.dims);
  queue_->prepare(target, source.size(), source.type(), memory);
  if (!source.empty()) queue_->copyAsync(source, target);
}

void BasicDevice::wait() const { queue_->wait(); }

}  // namespace cascade
