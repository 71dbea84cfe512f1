#include "trainer/recipe/recipe_data.hpp"

#include <spdlog/spdlog.h>
#include <tbb/parallel_for.h>

#include "features/opencv_view.hpp"
#include "samples/augmentation/hold_out.hpp"

namespace cascade {
namespace {

Sides divide(const std::vector<Likeness>& items, const TrainOptions& options, int kind) {
  // More would not make the thresholds better, and each is compared with all the others.
  constexpr size_t mostHeldOut = 2000;
  const auto wanted = static_cast<size_t>(options.recipe.heldOutShare * static_cast<double>(items.size()));
  return holdOut(items, std::min(wanted, mostHeldOut), Random(options.seed, Draw::holdOut)[kind]);
}

Sides divideObjects(const std::vector<ObjectPatch>& objects, const TrainOptions& options) {
  std::vector<Likeness> items(objects.size());
  tbb::parallel_for(size_t{0}, items.size(), [&](size_t i) {
    const auto& [pixels, box, source] = objects[i];
    const cv::Rect whole({}, pixels.size());
    const cv::Rect inside = cv::Rect(box) & whole;
    items[i] = {pixels(inside.empty() ? whole : inside), source};
  });
  return divide(items, options, 0);
}

std::vector<size_t> usableBackgrounds(const ImageStore& store, Size window) {
  std::vector<size_t> usable;
  for (size_t i = 0; i < store.backgrounds().size(); ++i) {
    if (store.backgrounds()[i].size.holds(window)) usable.push_back(i);
  }
  return usable;
}

Sides divideBackgrounds(const ImageStore& store, const TrainOptions& options) {
  const std::vector<size_t> usable = usableBackgrounds(store, options.params.features.window);
  std::vector<Likeness> items(usable.size());
  tbb::parallel_for(size_t{0}, items.size(), [&](size_t i) {
    const Image image = store.load(usable[i]);
    items[i] = {asMat(image.view), store.backgrounds()[usable[i]].entry};
  });
  Sides sides = divide(items, options, 1);
  for (std::vector<size_t>* side : {&sides.trained, &sides.heldOut}) {
    for (size_t& item : *side) item = usable[item];
  }
  return sides;
}

}  // namespace

RecipeData::RecipeData(const TrainOptions& options, std::vector<ObjectPatch> objects,
                       const ImageStore& backgrounds, const ImageStore* hardNegatives)
    : trainedSheets(options.params.features.window, options.recipe.looks),
      heldOutSheets(options.params.features.window, {.flips = flipsAndTurns}) {
  const Sides objectSides = divideObjects(objects, options);
  const Size window = options.params.features.window;
  const Sides backgroundSides = divideBackgrounds(backgrounds, options);
  spdlog::info("held out: {} of {} objects, and {} of {} backgrounds", objectSides.heldOut.size(),
               objects.size(), backgroundSides.heldOut.size(),
               backgroundSides.heldOut.size() + backgroundSides.trained.size());
  if (objectSides.heldOut.empty() && options.recipe.heldOutShare > 0) {
    spdlog::warn(
        "no object can be held out: there are too few, or they are near-copies of each other. Thresholds and "
        "the held-out figures come from the trained objects, and hold only for others very like them");
  }
  for (const size_t i : objectSides.trained) trainedObjects.push_back(objects[i]);
  for (const size_t i : objectSides.heldOut) heldOutObjects.push_back(std::move(objects[i]));
  if (heldOutObjects.empty()) heldOutObjects = trainedObjects;

  const uint64_t budget = options.recipe.minedMillions * uint64_t{1'000'000};
  const Random random(options.seed, Draw::sheets);
  if (hardNegatives != nullptr)
    trainedSheets.add(*hardNegatives, usableBackgrounds(*hardNegatives, window), budget / 2, random[0], true);
  hardSheetCount = trainedSheets.count();
  const uint64_t rest = budget - std::min(budget / 2, trainedSheets.windowsBefore(hardSheetCount));
  const size_t shown = trainedSheets.add(backgrounds, backgroundSides.trained, rest, random[1]);
  if (2 * shown < backgroundSides.trained.size()) {
    spdlog::info(
        "--mine {} covers {} of the {} backgrounds, chosen at random. A larger one, or --max-image-size, "
        "would cover more",
        options.recipe.minedMillions, shown, backgroundSides.trained.size());
  }

  // Enough to count a few false alarms at the rates that matter.
  constexpr uint64_t checkedWindows = 120'000'000;
  heldOutSheets.add(backgrounds,
                    backgroundSides.heldOut.empty() ? backgroundSides.trained : backgroundSides.heldOut,
                    std::min(budget / 8, checkedWindows), random[2]);
}

}  // namespace cascade
