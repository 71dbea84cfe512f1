#include "trainer/refiner/batch_maker.hpp"

#include "features/base/opencv_view.hpp"
#include "samples/windows/object_patch.hpp"

namespace cascade {
namespace {

/// A box that overlaps an object by this much shows it, and one that overlaps all by less than that shows
/// none. In between, the refiner learns only to correct the box.
constexpr double leastHit = 0.4;
constexpr double mostMiss = 0.3;
/// The shares of a batch. The rest are false alarms.
constexpr double objectShare = 0.42;
constexpr double nearMissShare = 0.12;
/// To draw a box that shows no object.
constexpr int mostTries = 8;
/// Of a box's loss, beside that of its class.
constexpr float boxWeight = 0.25F;

template <class Item>
const Item& drawFrom(const std::vector<Item>& items, Random& random) {
  return items[random.below(items.size())];
}

cv::Point2f centreOf(cv::Rect2f box) { return (box.tl() + box.br()) / 2; }
cv::Rect2f boxAround(cv::Point2f centre, cv::Size2f size) { return {centre - cv::Point2f(size) / 2, size}; }

cv::Size2f inShapeOf(Size window, cv::Size2f size) {
  return cv::Size2f(asCvSize(window)) * static_cast<float>(scaleToMatch(size, window));
}

}  // namespace

struct BatchMaker::View {
  const TrainingScene* scene = nullptr;
  cv::Rect2f origin;  ///< the box that it strays from
  cv::Point2f centre;
  cv::Size2f size;
  cv::Point2f across = {1, 0};  ///< its axes, in the scene
  cv::Point2f down = {0, 1};

  /// A box of the scene, from this one's centre and along its axes. The object in it is taken for an ellipse.
  cv::Rect2f seen(cv::Rect2f box) const {
    const auto extent = [&](cv::Point2f axis) {
      const cv::Point2f parts(box.width * axis.x, box.height * axis.y);
      return std::sqrt(parts.dot(parts));
    };
    const cv::Point2f offset = centreOf(box) - centre;
    return boxAround({offset.dot(across), offset.dot(down)}, {extent(across), extent(down)});
  }
};

BatchMaker::BatchMaker(const WholeDetector& model, std::span<const TrainingScene> scenes,
                       CropVariation variation)
    : model_(model), scenes_(scenes), variation_(variation), objects_(model.labels.size()) {
  addScenes(false);
}

void BatchMaker::addScenes(bool heldOut) {
  std::vector<FalseAlarms::Scored> windows;
  for (size_t i = 0; i < scenes_.size(); ++i) {
    const TrainingScene& scene = scenes_[i];
    if (scene.isHeldOut != heldOut) continue;
    for (size_t k = 0; k < scene.classes.size(); ++k, ++objectCount_)
      objects_[scene.classes[k]].push_back({i, scene.labels.objects[k]});
    if (scene.isCrop) ++cropCount_;
    if (!scene.isCutOut && !scene.labels.arePartial()) wholeScenes_.push_back(i);
    for (const ScoredBox& window : scene.windows) {
      if (scene.labels.allowNegative(window.box, model_.proposals.params.features.window, mostMiss))
        windows.push_back({{i, window.box}, window.score});
    }
  }
  falseAlarms_.add(std::move(windows));
  // A rare class is drawn more often than its share, but not so often that its objects are learnt by heart.
  classBounds_.clear();
  double sum = 0;
  for (const std::vector<SceneBox>& each : objects_) classBounds_.push_back(sum += std::sqrt(each.size()));
}

SceneBox BatchMaker::drawObject(Random& random) const {
  return drawFrom(objects_[drawByWeight(classBounds_, random)], random);
}

SceneBox BatchMaker::drawFalseAlarm(Random& random) const {
  // Some lie anywhere, since other pictures will have other false alarms.
  constexpr double anywhereShare = 0.05;
  const Size window = model_.proposals.params.features.window;
  if (!wholeScenes_.empty() && (falseAlarms_.empty() || random.chance(anywhereShare))) {
    for (int i = 0; i < mostTries; ++i) {
      const size_t scene = drawFrom(wholeScenes_, random);
      const cv::Size2f picture = scenes_[scene].size();
      const cv::Size2f size = inShapeOf(window, drawObject(random).box.size());
      const cv::Rect2f box =
          boxAround({random.share() * picture.width, random.share() * picture.height}, size);
      if (scenes_[scene].labels.allowNegative(box, window, mostMiss)) return {scene, box};
    }
  }
  return falseAlarms_.empty() ? drawObject(random) : falseAlarms_.draw(random);
}

BatchMaker::View BatchMaker::viewOf(SceneBox place, Straying most, Random& random) const {
  View view{&scenes_[place.scene], place.box, centreOf(place.box), {}};
  const Turn turn(random.mostlyNear(variation_.quarterTurns ? 45 : variation_.rotation));
  view.across = {turn.cosine, turn.sine};
  for (uint64_t turns = variation_.quarterTurns ? random.below(4) : 0; turns > 0; --turns)
    view.across = {-view.across.y, view.across.x};
  view.down = {-view.across.y, view.across.x};
  if (model_.mirrors && random.chance(0.5)) view.across = -view.across;
  // A first look meets the window's shape, and a second the object's own.
  view.size = view.seen(place.box).size();
  if (random.chance(0.5)) view.size = inShapeOf(model_.proposals.params.features.window, view.size);
  constexpr double mostStretch = 0.2;
  const float stretch = exponential(random.mostlyNear(mostStretch));
  const float zoom = exponential(random.mostlyNear(most.scale));
  view.size = {view.size.width * zoom * stretch, view.size.height * zoom / stretch};
  view.centre += view.across * view.size.width * random.mostlyNear(most.shift);
  view.centre += view.down * view.size.height * random.mostlyNear(most.shift);
  return view;
}

BatchMaker::View BatchMaker::objectView(Random& random) const {
  // Often close, as a second look is.
  constexpr double closeShare = 0.4;
  constexpr float closeReach = 0.4F;
  const SceneBox object = drawObject(random);
  const double reach = random.chance(closeShare) ? closeReach : 1;
  return viewOf(object, {.shift = reach * 0.35, .scale = reach * 0.55}, random);
}

BatchMaker::View BatchMaker::nearMissView(Random& random) const {
  for (int i = 0; i < mostTries; ++i) {
    const View view = viewOf(drawObject(random), {.shift = 0.9, .scale = 1.3}, random);
    if (const Target target = targetOf(view); target.presence == 0 && target.classWeight > 0) return view;
  }
  return falseAlarmView(random);
}

BatchMaker::View BatchMaker::falseAlarmView(Random& random) const {
  return viewOf(drawFalseAlarm(random), {.shift = 0.15, .scale = 0.3}, random);
}

Target BatchMaker::targetOf(const View& view) const {
  const Size window = model_.proposals.params.features.window;
  const cv::Rect2f own = boxAround({}, view.size);
  const PictureLabels& labels = view.scene->labels;
  Target target;
  double best = 0;
  cv::Rect2f nearest;
  for (size_t i = 0; i < labels.objects.size(); ++i) {
    const cv::Rect2f object = view.seen(labels.objects[i]);
    // An object of an odd shape is met by windows that overlap it little.
    const cv::Rect2f framed = boxAround(centreOf(object), inShapeOf(window, object.size()));
    const double overlap = std::max(overlapOfBoxes(own, object), overlapOfBoxes(own, framed));
    if (overlap <= best) continue;
    best = overlap;
    nearest = object;
    target.label = view.scene->classes[i];
  }
  if (best < mostMiss) {
    const auto hides = [&](cv::Rect2f region) {
      return (view.seen(region) & own).area() > mostMiss * own.area();
    };
    return {.classWeight = std::ranges::any_of(labels.ignored, hides) ? 0.0F : 1.0F};
  }
  target.presence = 1;
  target.classWeight = best >= leastHit ? 1 : 0;
  target.boxWeight = boxWeight;
  const float gain = edgeGain / static_cast<float>(model_.context);
  target.box[0] = gain * (nearest.x - own.x) / own.width;
  target.box[1] = gain * (nearest.y - own.y) / own.height;
  target.box[2] = gain * (nearest.br().x - own.br().x) / own.width;
  target.box[3] = gain * (nearest.br().y - own.br().y) / own.height;
  return target;
}

CropSource BatchMaker::sourceOf(const View& view, cv::Rect2f shown, int moreHalvings) const {
  const int side = model_.refiner.side;
  const cv::Size2f region = view.size * static_cast<float>(model_.context);
  const std::vector<PlacedPicture>& levels = view.scene->levels;
  const int halvings = std::clamp(halvingsFor(region, side, view.scene->size()) + moreHalvings, 0,
                                  static_cast<int>(levels.size()) - 1);
  const PlacedPicture& level = levels[halvings];
  const float scale = 1 / static_cast<float>(1 << halvings);
  const cv::Point2f across = view.across * (region.width * scale / static_cast<float>(side));
  const cv::Point2f down = view.down * (region.height * scale / static_cast<float>(side));
  const cv::Point2f first = view.centre * scale - (across + down) * (static_cast<float>(side - 1) / 2);
  const auto last = cv::Point2f(cv::Point(level.size) - cv::Point(1, 1));
  const float left = within(shown.x * scale, 0, last.x);
  const float top = within(shown.y * scale, 0, last.y);
  return {level.pixels,
          level.size.width,
          first.x - 0.5F,
          first.y - 0.5F,
          across.x,
          across.y,
          down.x,
          down.y,
          left,
          top,
          within(shown.br().x * scale - 1, left, last.x),
          within(shown.br().y * scale - 1, top, last.y)};
}

CropPlan BatchMaker::planOf(const View& view, Random& random) const {
  const auto whole = [](const View& of) { return cv::Rect2f({}, cv::Size2f(of.scene->size())); };
  // Some are blurred by a coarser level, and some aliased by a finer one.
  constexpr double coarserShare = 0.15, finerShare = 0.1;
  const int moreHalvings = random.chance(coarserShare) ? 1 : (random.chance(finerShare) ? -1 : 0);
  // Crops must be pasted. As many false alarms are, or the seam would tell them apart.
  const bool isLikeCrop =
      view.scene->isCrop || (view.scene->classes.empty() && random.chance(cropCount_ / objectCount_));
  if (!isLikeCrop) return {sourceOf(view, whole(view), moreHalvings)};
  // Nor may the seam tell where the box is.
  constexpr float mostInset = 0.05F;
  const auto inset = [&](float length) { return mostInset * length * random.share(); };
  const cv::Rect2f box = view.origin;
  const cv::Point2f before{inset(box.width), inset(box.height)};
  const cv::Point2f after{inset(box.width), inset(box.height)};
  const CropSource source = sourceOf(view, {box.tl() + before, box.br() - after}, moreHalvings);
  const View behind = falseAlarmView(random);
  // The crop fades in over a part of its width: from an eighth to a 32nd.
  constexpr float fewestParts = 8, mostParts = 32;
  return {source, sourceOf(behind, whole(behind), 0),
          (fewestParts + (mostParts - fewestParts) * random.share()) / (1 + source.right - source.left)};
}

CropPlan BatchMaker::pasted(const TrainingScene& crop, Random random) const {
  const cv::Rect2f box = crop.labels.objects.front();
  return planOf({&crop, box, centreOf(box), box.size()}, random);
}

Lighting BatchMaker::drawLighting(Random& random) const {
  constexpr double greyShare = 0.1, backlitShare = 0.3;
  // At 1, the gain at an edge would be 0.
  constexpr double steepestSlope = 0.9;
  const double strength = variation_.lighting;
  Lighting light;
  const float gain = exponential(random.mostlyNear(2 * strength));
  for (float& each : light.gains) each = gain * exponential(random.mostlyNear(strength * 0.5));
  light.across = random.mostlyNear(std::min(steepestSlope, strength));
  light.down = random.mostlyNear(std::min(steepestSlope, strength));
  // Now and then grey, since a detector may be given grey pictures.
  light.saturation = random.chance(greyShare) ? 0 : exponential(random.mostlyNear(strength));
  if (light.saturation == 0) std::ranges::fill(light.gains, gain);
  light.contrast = exponential(random.mostlyNear(strength * 1.3));
  light.noise = std::abs(random.mostlyNear(3 * variation_.noise));
  light.seed = static_cast<uint32_t>(random.next());
  // Crops do not show how much lighter than their objects a background can be.
  if (cropCount_ > 0 && random.chance(backlitShare)) {
    const float darkening = exponential(2 * strength * random.share());
    for (float& each : light.gains) each /= darkening;
    light.backlight = darkening - 1;
  }
  return light;
}

void BatchMaker::fill(Batch& batch, const Random& stream) const {
  const size_t size = batch.plans.size();
  for (size_t i = 0; i < size; ++i) {
    Random random = stream[i];
    const double place = static_cast<double>(i) / static_cast<double>(size);
    const View view = place < objectShare ? objectView(random)
                                          : (place < objectShare + nearMissShare ? nearMissView(random)
                                                                                 : falseAlarmView(random));
    batch.plans[i] = planOf(view, random);
    batch.lightings[i] = drawLighting(random);
    batch.targets[i] = targetOf(view);
  }
}

}  // namespace cascade
