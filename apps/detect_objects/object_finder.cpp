#include "apps/detect_objects/object_finder.hpp"

#include "apps/common/picture_workers.hpp"
#include "features/base/files.hpp"
#include "features/hog/hog_file.hpp"
#include "features/hog/hog_plan.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/hog_detection.hpp"
#include "trainer/detection/opencv_detector.hpp"

namespace cascade {
namespace {

ObjectFinder cascadeFinder(const FinderOptions& options, const std::set<std::string>& given) {
  struct Parts {
    FlatCascade model;
    CascadeEngines engines;
    std::unique_ptr<WindowDetector> detector = engines.makeDetector(model);
  };
  for (const char* flag : {"--hit-threshold", "--stride", "--padding", "--levels"}) {
    if (given.contains(flag))
      throw UsageError("{} is for HOG models, and {} is none", flag, options.model.string());
  }
  const std::shared_ptr<Parts> parts(
      new Parts{readDetectionModel(options.model), openEngines(options.device)});
  return {modelFileAt(options.model), parts->engines.description,
          [parts, options](const Picture& picture, const ImageSet&) {
            return detectObjects(*parts->detector, asView(picture.grey), parts->model.view().window,
                                 options.pyramid, options.minNeighbours);
          }};
}

ObjectFinder hogFinder(HogModel model, const FinderOptions& options, const std::set<std::string>& given) {
  HogSearch search = withPyramid(options.hog, options.pyramid);
  blamingOptions([&] { requireValidHogGrid(search.stride, search.padding); });
  if (!given.contains("--scale-factor")) search.scale = HogSearch().scale;
  if (given.contains("--min-neighbors")) search.groupThreshold = options.minNeighbours;
  if (options.hogLevels > 0) model.levels = options.hogLevels;
  const auto hogs = std::make_shared<PictureWorkers<BasicHog>>(
      options.device, [model](const BasicDevice& device) { return BasicHog(model, device); });
  return {isFile(options.model) ? options.model : "", hogs->firstDevice(),
          [hogs, search](const Picture& picture, const ImageSet& set) {
            return hogs->use(picture, set,
                             [&](BasicHog& hog) { return detectWithHog(hog, picture.pixels, search); });
          }};
}

}  // namespace

void FinderOptions::declare(OptionTable& table) {
  table.addPath("--model", "FILE", model,
                "A cascade or its training folder, a HOG file, hog:people or hog:daimler. With HOG, "
                "--scale-factor is 1.05 and --min-neighbors 2 by default");
  table.addDetection(pyramid, minNeighbours, 0);
  table.addNumber("--hit-threshold", hog.hitThreshold, "HOG: the least score of a window");
  table.addSize("--stride", hog.stride, "HOG: between windows; the block stride by default");
  table.addSize("--padding", hog.padding, "HOG: mirrored around each level");
  table.addInteger("--levels", hogLevels, "HOG: the most levels of the pyramid", 1);
}

ObjectFinder openFinder(const FinderOptions& options, const std::set<std::string>& given) {
  if (isHogFile(options.model)) return hogFinder(readHogDetector(options.model), options, given);
  if (isThere(options.model) || !options.model.string().starts_with("hog:"))
    return cascadeFinder(options, given);
  if (options.model == "hog:people") return hogFinder(peopleDetector(), options, given);
  if (options.model == "hog:daimler") return hogFinder(daimlerPeopleDetector(), options, given);
  throw UsageError("the built-in HOG models are hog:people and hog:daimler, not {}", options.model.string());
}

}  // namespace cascade
