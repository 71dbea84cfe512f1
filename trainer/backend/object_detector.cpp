#include "trainer/backend/object_detector.hpp"

#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/backend/picture_workers.hpp"

namespace cascade {
namespace {

struct CascadeDetector final : ObjectDetector {
  CascadeDetector(const DetectionModel& model, const CascadeEngines& engines)
      : window(model.window), model_(model.whole) {
    device = engines.description;
    windows = engines.makeDetector(*model.cascade);
    if (model_) whole = std::make_unique<RefinedDetector>(model_, engines.makeDetector, engines.withNetworks);
  }

  std::vector<WindowGroup> detect(const cv::Mat& image, const DetectSettings& settings) override {
    if (whole && !settings.given.minNeighbors) {
      const SearchSettings search = searchWith(*model_, settings.given);
      return settings.given.noRefiner ? whole->scoredWindows(image, search) : whole->detect(image, search);
    }
    return detectObjects(*windows, asView(asGrey(image)), window, settings.pyramid, settings.minNeighbours);
  }

  Size window;

 private:
  std::shared_ptr<const WholeDetector> model_;
};

struct HogDetector final : ObjectDetector {
  HogDetector(const HogModel& model, const Runtime& runtime)
      : hogs(runtime, [model](const BasicDevice& on) { return BasicHog(model, on); }) {
    device = hogs.firstDevice().description();
  }

  std::vector<WindowGroup> detect(const cv::Mat& image, const DetectSettings& settings) override {
    HogSearch search = settings.hog;
    search.scale = settings.pyramid.scaleFactor;
    search.groupThreshold = settings.minNeighbours;
    search.minSize = asCvSize(settings.pyramid.minSize);
    search.maxSize = asCvSize(settings.pyramid.maxSize);
    std::vector<WindowGroup> groups;
    for (const HogDetection& found :
         hogs.use(image, [&](BasicHog& hog) { return hog.detect({image}, search)[0]; }))
      groups.push_back({asRect(found.box), found.windows, 0, found.score});
    std::ranges::stable_sort(groups, std::greater(), &WindowGroup::score);
    return groups;
  }

  void expectImages(size_t count) override { hogs.expectPictures(count); }

  PictureWorkers<BasicHog> hogs;
};

}  // namespace

std::unique_ptr<ObjectDetector> makeDetector(const DetectionModel& model, Runtime& runtime) {
  if (model.cascade) return std::make_unique<CascadeDetector>(model, runtime.engines());
  return std::make_unique<HogDetector>(model.hog, runtime);
}

}  // namespace cascade
