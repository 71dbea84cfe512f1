#include "gpu/automatic_queue.hpp"

#include <tbb/global_control.h>

#include <opencv2/imgproc.hpp>

#include "features/hog/hog_engine.hpp"
#include "features/surf/surf_engine.hpp"
#include "gpu/device.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "trainer/backend/picture_workers.hpp"

namespace cascade::test {
namespace {

/// The CPU in a GPU's place. It counts what it is asked for.
class PretendGpu final : public DeviceQueue {
 public:
  int starts = 0;
  int filters = 0;

  std::string description() const override { return "pretend"; }
  bool isGpu() const override { return true; }
  cv::Mat allocate(cv::Size size, int type, Memory memory) override {
    cv::Mat image(size, type);
    image.u->allocatorContext = std::make_shared<Memory>(memory);
    return image;
  }
  Memory memoryOf(const cv::Mat& image) const override {
    const auto* memory = static_cast<const Memory*>(image.u->allocatorContext.get());
    return memory != nullptr ? *memory : Memory::host;
  }
  void copyAsync(const cv::Mat& source, const cv::Mat& target) override { source.copyTo(target); }
  void wait() override {}
  std::unique_ptr<HogEngine> makeHog(const HogPlan& plan) override { return makeCpuHog(plan); }
  std::unique_ptr<SurfEngine> makeSurf(const SurfOptions& /*options*/) override { return nullptr; }
  std::unique_ptr<FilterEngine> makeFilter(const FilterPlan& plan) override {
    ++filters;
    return makeCpuFilter(plan);
  }
};

struct Automatic {
  std::shared_ptr<PretendGpu> gpu = std::make_shared<PretendGpu>();
  BasicDevice device{makeAutomaticQueue([this] {
    ++gpu->starts;
    return gpu;
  })};

  bool filtersOnGpu(cv::Size size, Memory memory) const {
    const cv::Mat kernel = cv::Mat1f({3, 3}, {2, 0, -2, 4, 0, -4, 2, 0, -2});
    cv::Mat image = device.allocate(size, CV_8U, memory);
    cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);
    const int before = gpu->filters;
    std::vector<cv::Mat> results;
    Filter(kernel, {}, device).applyAsync({image}, results, memory);
    cv::Mat theirs;
    cv::filter2D(image, theirs, -1, kernel);
    CHECK(areIdentical(results[0], theirs));
    return gpu->filters > before;
  }
};

}  // namespace

TEST_CASE("`auto` does not start a GPU for one filter, but does for HOG") {
  const Automatic automatic;
  CHECK(!automatic.filtersOnGpu({3840, 2160}, Memory::host));
  CHECK(automatic.gpu->starts == 0);
  const Hog first({}, automatic.device);
  const Hog second({}, automatic.device);
  CHECK(automatic.gpu->starts == 1);
}

TEST_CASE("`auto` gives a running GPU the filters that repay their transfers") {
  const Automatic automatic;
  CHECK(automatic.filtersOnGpu({40, 30}, Memory::gpu));
  CHECK(!automatic.filtersOnGpu({40, 30}, Memory::pinned));
  CHECK(!automatic.filtersOnGpu({158, 118}, Memory::host));
  CHECK(automatic.filtersOnGpu({629, 469}, Memory::pinned));
  CHECK(automatic.filtersOnGpu({1280, 1024}, Memory::host));
}

TEST_CASE("`auto` starts a GPU once filters have cost the CPU many times as much") {
  const Automatic automatic;
  Filter filter(cv::Mat1f(3, 3, 1.F), {}, automatic.device);
  const std::vector<cv::Mat> images{cv::Mat1b(2160, 3840, 1)};
  std::vector<cv::Mat> results;
  int calls = 0;
  for (; calls < 1000 && automatic.gpu->starts == 0; ++calls) filter.applyAsync(images, results);
  CHECK(automatic.gpu->filters == 1);
  CHECK((calls > 100 && calls < 1000));
}

TEST_CASE("A command leaves the CPU only for pictures enough to repay the start") {
  const tbb::global_control oneThread(tbb::global_control::max_allowed_parallelism, 1);
  const auto devicesOpened = [](const char* device, size_t entries) {
    int opened = 0;
    const Runtime runtime = openRuntime({device});
    PictureWorkers<int> workers(runtime, [&](const BasicDevice&) { return ++opened; });
    for (const size_t known : {size_t{1}, entries}) {
      workers.expectPictures(known);
      workers.use(cv::Mat1b(480, 640), [](int) { return 0; });
    }
    return opened;
  };
  CHECK(devicesOpened("auto", 2) == 1);
  CHECK(devicesOpened("auto", 100) == 2);
  CHECK(devicesOpened("cpu", 100) == 1);
}

}  // namespace cascade::test
