#include "trainer/training/whole/scene_loading.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/area_resize.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

/// A scene whose pixels are still on the host.
struct LoadedScene {
  LoadedScene(const cv::Mat& image, TrainingScene made) : levels{image}, scene(std::move(made)) {
    while (canBeHalved(levels.back().size())) levels.push_back(halved(levels.back()));
  }

  std::vector<cv::Mat> levels;
  TrainingScene scene;
};

struct StoredPicture {
  const ImageStore* store = nullptr;
  size_t number = 0;
  bool isHeldOut = false;
  bool isWhole = true;

  const ImageStore::Background& get() const { return store->backgrounds()[number]; }
};

size_t bytesWithHalves(size_t pixels, int channels) { return pixels * channels / 3 * 4; }

/// At the size that the store has it.
cv::Mat pixelsOf(const StoredPicture& picture, int channels) {
  const Image grey = picture.store->load(picture.number);
  if (channels == 1) return asMat(grey.view).clone();
  const ImageEntry& entry = picture.store->set().entries[picture.get().entry];
  Findings reportedBefore;
  const cv::Mat image = decodeEntry(entry, reportedBefore, Channels::asStored);
  if (image.size() != picture.get().part.size())
    throw Error("{} was changed or removed during training", entry.file.string());
  return withChannels(resizedByArea(image, asCvSize(grey.view.size)), channels);
}

/// The object with what lies around it, no finer than its crops need. Its neighbours count as ignored.
LoadedScene cutOutOf(const LoadedScene& whole, size_t object, const WholeDetector& model) {
  const PictureLabels& labels = whole.scene.labels;
  const cv::Rect2d box = labels.objects[object];
  const int halvings =
      halvingsFor(box.size() * (0.7 * model.context), model.refiner.side, whole.levels[0].size());
  const cv::Mat& level = whole.levels[halvings];
  const auto shrunk = [scale = 1.0F / static_cast<float>(1 << halvings)](cv::Rect2f each) {
    return cv::Rect2f(each.tl() * scale, each.size() * scale);
  };
  cv::Rect around = cv::Rect(scaledAboutCentre(shrunk(box), 2 * model.context)) & cv::Rect({}, level.size());
  if (around.empty()) around = {{}, level.size()};
  TrainingScene scene{.levels = {},
                      .classes = {whole.scene.classes[object]},
                      .isHeldOut = whole.scene.isHeldOut,
                      .isCutOut = true};
  scene.labels.objects = {shrunk(box) - cv::Point2f(around.tl())};
  for (const std::vector<cv::Rect2f>* others : {&labels.objects, &labels.ignored}) {
    for (const cv::Rect2f& other : *others) {
      if (&other != &labels.objects[object] && !(shrunk(other) & cv::Rect2f(around)).empty())
        scene.labels.ignored.push_back(shrunk(other) - cv::Point2f(around.tl()));
    }
  }
  return {level(around).clone(), std::move(scene)};
}

/// In a random order, so that those that fit the budget are a fair sample. Hard negatives come first.
std::vector<StoredPicture> picturesToLoad(const SceneLoading& loading) {
  const WholeInputs& inputs = loading.inputs;
  std::vector<StoredPicture> pictures;
  for (const ImageStore* store : {inputs.hardNegatives, &inputs.pictures}) {
    if (store == nullptr) continue;
    for (const size_t i : Random(loading.random).order(store->backgrounds().size()))
      pictures.push_back({store, i, store == &inputs.pictures && inputs.heldOutPictures.contains(i)});
  }
  size_t bytes = 0;
  std::set<uint64_t> wholeHard;
  std::set<uint64_t> heldOut;
  std::set<uint64_t> leftOut;
  for (const size_t i : inputs.heldOutPictures) heldOut.insert(inputs.pictures.backgrounds()[i].hash);
  for (StoredPicture& picture : pictures) {
    const bool isHard = picture.store == inputs.hardNegatives;
    const uint64_t hash = picture.get().hash;
    const size_t more = bytesWithHalves(picture.get().size.area(), loading.model.refiner.channels());
    const bool fits = bytes == 0 || bytes + more <= loading.budgetBytes / 4 * (isHard ? 1 : 3);
    // A picture may be in both stores, as when its folder is named twice. It is taken once: as held out if it
    // is, and else as hard.
    const bool isRepeated =
        (isHard ? heldOut : wholeHard).contains(hash) && (isHard || picture.get().labels.objects.empty());
    picture.isWhole = fits && !isRepeated;
    if (picture.isWhole) bytes += more;
    if (picture.isWhole && isHard) wholeHard.insert(hash);
    if (picture.isWhole || isRepeated)
      leftOut.erase(hash);
    else
      leftOut.insert(hash);
  }
  if (!leftOut.empty()) {
    loading.log.info(
        "the refiner has room for {} MiB of pictures, so {} of them give it only their objects, if they have "
        "any",
        loading.budgetBytes >> 20, leftOut.size());
  }
  std::erase_if(pictures,
                [](const StoredPicture& each) { return !each.isWhole && each.get().labels.objects.empty(); });
  std::ranges::stable_partition(pictures, &StoredPicture::isWhole);
  return pictures;
}

/// The same detector, but its last stage only ranks, and passes every window.
WholeDetector withoutLastThreshold(WholeDetector model) {
  Stage& last = model.proposals.stages.back();
  last.threshold = -rankStep / 2;
  for (const Tree& tree : last.trees) last.threshold += static_cast<float>(std::ranges::min(tree.leaves));
  return model;
}

/// What finds the false alarms to train on.
struct LaxProposals {
  explicit LaxProposals(const SceneLoading& loading)
      : model(withoutLastThreshold(loading.model)),
        detector(loading.makeDetector(FlatCascade(model.proposals))) {}

  WholeDetector model;
  std::unique_ptr<WindowDetector> detector;
};

std::vector<LoadedScene> scenesOf(const StoredPicture& picture, const SceneLoading& loading,
                                  const LaxProposals& lax, size_t windowCount) {
  const WholeDetector& model = loading.model;
  const ImageStore::Background& stored = picture.get();
  LoadedScene whole(pixelsOf(picture, model.refiner.channels()),
                    {.levels = {}, .labels = stored.labels, .isHeldOut = picture.isHeldOut});
  for (const std::string& label : stored.labels.classes)
    whole.scene.classes.push_back(loading.classes.numberOf(label));
  std::vector<LoadedScene> scenes;
  if (!picture.isWhole) {
    for (size_t i = 0; i < stored.labels.objects.size(); ++i) scenes.push_back(cutOutOf(whole, i, model));
    return scenes;
  }
  const auto shrunk = [scale = 1.0 * stored.size.width / stored.part.width](Size size) {
    return Size{cvCeil(scale * size.width), cvCeil(scale * size.height)};
  };
  const PyramidOptions& pyramid = model.search.pyramid;
  const RankedWindows ranked(lax.model, *lax.detector, asView(withChannels(whole.levels[0], 1)),
                             {pyramid.scaleFactor, shrunk(pyramid.minSize), shrunk(pyramid.maxSize)});
  // Held-out pictures get as many as a detector would look at.
  const size_t asDetected = picture.isHeldOut ? model.search.windows + 40 * stored.labels.objects.size() : 0;
  whole.scene.windows =
      Suppression(ranked, model.search.windowOverlap).take(std::max(windowCount, asDetected));
  scenes.push_back(std::move(whole));
  return scenes;
}

}  // namespace

bool showColours(const WholeInputs& inputs) {
  std::vector<StoredPicture> pictures;
  size_t inPictures = 0;
  for (size_t i = 0; i < inputs.pictures.backgrounds().size(); ++i) {
    const size_t objects = inputs.pictures.backgrounds()[i].labels.objects.size();
    if (objects > 0) pictures.push_back({&inputs.pictures, i});
    inPictures += objects;
  }
  // Crops are kept in grey.
  if (10 * inPictures < 9 * inputs.objects.size()) return false;
  std::vector<uint8_t> hasColours(std::min<size_t>(pictures.size(), 15));
  tbb::parallel_for(size_t{0}, hasColours.size(), [&](size_t i) {
    const cv::Mat image = pixelsOf(pictures[i * pictures.size() / hasColours.size()], 3);
    const double difference = cv::norm(image, withChannels(withChannels(image, 1), 3), cv::NORM_L1);
    hasColours[i] = difference > static_cast<double>(image.total()) ? 1 : 0;
  });
  return 2 * std::ranges::count(hasColours, 1) > std::ssize(hasColours);
}

std::vector<TrainingScene> SceneLoading::loadInto(PictureAtlas& atlas) const {
  std::vector<TrainingScene> scenes;
  size_t bytes = 0;
  const auto place = [&](LoadedScene& loaded) {
    bytes += bytesWithHalves(loaded.levels[0].total(), model.refiner.channels());
    // The first picture is taken however large it is, but must leave the objects their quarter.
    if (!loaded.scene.isCutOut) bytes = std::min(bytes, budgetBytes / 4 * 3);
    for (const cv::Mat& level : loaded.levels) loaded.scene.levels.push_back(atlas.place(level));
    scenes.push_back(std::move(loaded.scene));
  };

  const std::vector<StoredPicture> pictures = picturesToLoad(*this);
  const size_t wholeCount = std::ranges::count(pictures, true, &StoredPicture::isWhole);
  constexpr size_t windowsInAll = 250'000;
  const size_t windowCount = std::clamp<size_t>(windowsInAll / wholeCount, 32, 1500);
  const LaxProposals lax(*this);
  size_t next = 0;
  // A pipeline keeps the order, and holds only a few pictures on the host.
  tbb::parallel_pipeline(tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order,
                                                        [&](tbb::flow_control& flow) {
                                                          throwIfStopped(stop);
                                                          if (next == pictures.size()) flow.stop();
                                                          return next++;
                                                        }) &
                             tbb::make_filter<size_t, std::vector<LoadedScene>>(
                                 tbb::filter_mode::parallel,
                                 [&](size_t i) { return scenesOf(pictures[i], *this, lax, windowCount); }) &
                             tbb::make_filter<std::vector<LoadedScene>, void>(
                                 tbb::filter_mode::serial_in_order, [&](std::vector<LoadedScene> loaded) {
                                   for (LoadedScene& each : loaded) {
                                     if (!each.scene.isCutOut || bytes < budgetBytes) place(each);
                                   }
                                 }));

  std::set<uint64_t> sources;
  for (const StoredPicture& picture : pictures) sources.insert(picture.get().labels.source);
  for (const size_t i : Random(random).order(inputs.objects.size())) {
    const ObjectPatch& object = inputs.objects[i];
    if (sources.contains(object.source) || bytes >= budgetBytes) continue;
    LoadedScene crop(withChannels(object.pixels, model.refiner.channels()),
                     {.levels = {},
                      .labels = {{object.box}, {}, {}},
                      .classes = {classes.numberOf(object.label)},
                      .isHeldOut = inputs.heldOutSources.contains(object.source),
                      .isCutOut = true,
                      .isCrop = true});
    place(crop);
  }
  return scenes;
}

}  // namespace cascade
