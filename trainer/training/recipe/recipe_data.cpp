#include "trainer/training/recipe/recipe_data.hpp"

#include <tbb/parallel_for.h>

#include <set>

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

Sides divide(const std::vector<Likeness>& items, const TrainingSettings& settings, int kind) {
  // More would not make the figures much surer, and each is compared with all the others.
  constexpr size_t mostHeldOut = 500;
  const auto wanted = static_cast<size_t>(settings.recipe.heldOutShare * static_cast<double>(items.size()));
  return holdOut(items, std::min(wanted, mostHeldOut), Random(settings.seed, Draw::holdOut)[kind]);
}

Sides divideObjects(const std::vector<ObjectPatch>& objects, const TrainingSettings& settings) {
  std::vector<Likeness> items(objects.size());
  tbb::parallel_for(size_t{0}, items.size(),
                    [&](size_t i) { items[i] = {objects[i].pixelsInBox(), objects[i].source}; });
  Sides sides = divide(items, settings, 0);
  if (sides.heldOut.size() >= fewestHeldOut || !settings.given.extend.empty()) return sides;
  sides = {std::vector<size_t>(objects.size()), {}};
  std::iota(sides.trained.begin(), sides.trained.end(), 0);
  return sides;
}

std::vector<size_t> usableBackgrounds(const ImageStore& store, Size window) {
  std::vector<size_t> usable;
  for (size_t i = 0; i < store.backgrounds().size(); ++i) {
    if (store.backgrounds()[i].size.holds(window)) usable.push_back(i);
  }
  return usable;
}

}  // namespace

RecipeData::RecipeData(const TrainingSettings& settings, std::vector<ObjectPatch> objects,
                       const ImageStore& backgrounds, const ImageStore* hardNegatives, const Log& log)
    : settings_(settings),
      objects_(std::move(objects)),
      backgrounds_(backgrounds),
      hardNegatives_(hardNegatives),
      objectSides_(divideObjects(objects_, settings)) {
  divideBackgrounds();
  if (holdsOut()) {
    log.info("held out: {} of {} objects, and {} of {} {}", objectSides_.heldOut.size(), objects_.size(),
             backgroundSides_.heldOut.size(),
             backgroundSides_.heldOut.size() + backgroundSides_.trained.size(),
             holdsOutPictures_ ? "pictures" : "backgrounds");
  } else if (settings.recipe.heldOutShare > 0) {
    log.warn(
        "no object can be held out: there are too few, or they are near-copies of each other. Nothing will "
        "show how the model does on objects that differ from them");
  }
}

void RecipeData::divideBackgrounds() {
  std::set<uint64_t> heldOutSources;
  for (const size_t i : objectSides_.heldOut) heldOutSources.insert(objects_[i].source);
  // A picture goes where its objects went.
  std::vector<size_t> withoutObjects;
  size_t inHeldOutPictures = 0;
  auto& [trained, heldOut] = backgroundSides_;
  for (const size_t i : usableBackgrounds(backgrounds_, settings_.params.features.window)) {
    const PictureLabels& labels = backgrounds_.backgrounds()[i].labels;
    const bool isHeldOut = heldOutSources.contains(labels.source);
    (labels.objects.empty() ? withoutObjects : (isHeldOut ? heldOut : trained)).push_back(i);
    if (isHeldOut) inHeldOutPictures += labels.objects.size();
  }
  holdsOutPictures_ = inHeldOutPictures >= fewestHeldOut;

  // Unrelated backgrounds would only blur what the annotated pictures show.
  std::erase_if(withoutObjects, [&](size_t i) {
    const bool isAnnotated = backgrounds_.backgrounds()[i].labels.source != 0;
    const bool isTrained = holdsOutPictures_ ? !isAnnotated : !holdsOut() && settings_.given.extend.empty();
    if (isTrained) backgroundSides_.trained.push_back(i);
    return isTrained;
  });
  std::vector<Likeness> items(withoutObjects.size());
  tbb::parallel_for(size_t{0}, items.size(), [&](size_t i) {
    const Image image = backgrounds_.load(withoutObjects[i]);
    items[i] = {asMat(image.view), backgrounds_.backgrounds()[withoutObjects[i]].entry};
  });
  const Sides sides = divide(items, settings_, 1);
  for (const size_t i : sides.trained) trained.push_back(withoutObjects[i]);
  for (const size_t i : sides.heldOut) heldOut.push_back(withoutObjects[i]);
  if (trained.empty()) {
    std::swap(trained, heldOut);
    holdsOutPictures_ = false;
  }
}

const std::vector<size_t>& RecipeData::heldOutBackgrounds() const {
  return backgroundSides_.heldOut.empty() ? backgroundSides_.trained : backgroundSides_.heldOut;
}

std::vector<size_t> RecipeData::typicalBackgrounds() const {
  const std::vector<size_t> usable = usableBackgrounds(backgrounds_, settings_.params.features.window);
  std::vector<size_t> withObjects;
  std::ranges::copy_if(usable, std::back_inserter(withObjects),
                       [&](size_t i) { return !backgrounds_.backgrounds()[i].labels.objects.empty(); });
  return withObjects.empty() ? usable : withObjects;
}

std::vector<ObjectPatch> RecipeData::objectsAt(const std::vector<size_t>& numbers) const {
  std::vector<ObjectPatch> chosen(numbers.size());
  std::ranges::transform(numbers, chosen.begin(), [&](size_t i) { return objects_[i]; });
  return chosen;
}

TrainingSet RecipeData::everything() const {
  return setOf(objects_, usableBackgrounds(backgrounds_, settings_.params.features.window));
}

TrainingSet RecipeData::withoutHeldOut(bool thresholdsOnHeldOut) const {
  TrainingSet set = setOf(objectsAt(objectSides_.trained), backgroundSides_.trained);
  if (thresholdsOnHeldOut && holdsOut()) set.thresholdObjects = heldOutObjects();
  return set;
}

TrainingSet RecipeData::setOf(std::vector<ObjectPatch> objects,
                              const std::vector<size_t>& backgrounds) const {
  const Size window = settings_.params.features.window;
  const RecipeSettings& recipe = settings_.recipe;
  TrainingSet set{objects, std::move(objects), {window, recipe.sheets}, 0, {window, {}}};
  const Random random(settings_.seed, Draw::sheets);
  constexpr uint64_t typicalWindows = 500'000'000;
  set.typicalSheets.add(backgrounds_, typicalBackgrounds(), typicalWindows, random[3]);

  const size_t pixels =
      backgrounds_.pixelCount() + (hardNegatives_ == nullptr ? 0 : hardNegatives_->pixelCount());
  const uint64_t budget = windowsToMine(recipe, pixels);
  if (hardNegatives_ != nullptr)
    set.sheets.add(*hardNegatives_, usableBackgrounds(*hardNegatives_, window), budget / 2, random[0], true);
  set.hardSheetCount = set.sheets.count();
  const uint64_t rest = budget - std::min(budget / 2, set.sheets.windowsBefore(set.hardSheetCount));
  set.shownBackgrounds = set.sheets.add(backgrounds_, backgrounds, rest, random[1]);
  set.backgroundCount = backgrounds.size();
  return set;
}

}  // namespace cascade
