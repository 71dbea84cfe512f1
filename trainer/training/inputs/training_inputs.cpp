#include "trainer/training/inputs/training_inputs.hpp"

#include <map>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/windows/vec_file.hpp"
#include "samples/windows/window_choice.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/training/inputs/flat_positives.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Samples or images; the other is empty.
struct PositiveInput {
  fs::path path;
  WindowSet rows;
  std::optional<ImageSet> images;
};

std::string sampleOrigin(const fs::path& vecFile, size_t index) {
  return fmt::format("{}, sample {}", vecFile.string(), index + 1);
}

std::vector<PositiveInput> openPositives(const TrainingSettings& settings, const Log& log) {
  std::vector<PositiveInput> inputs;
  Dataset images = settings.positives;
  images.paths.clear();
  for (const fs::path& path : settings.positivePaths()) {
    const bool isVec = settings.isVec(path);
    if (isVec && images.part) throw UsageError("{} has no train and test splits", path.string());
    isVec ? inputs.push_back({path, readVecRows(path, log), {}}) : images.paths.push_back(path);
  }
  const ClassRule rule = settings.given.validate.empty() ? ClassRule::always : ClassRule::ifLabelled;
  if (!images.empty())
    inputs.push_back(
        {{},
         {},
         readDataset(images, Purpose::objects,
                     {.log = log, .classRule = rule, .takesSeveralClasses = mayTrainWhole(settings)})});
  return inputs;
}

/// Each sample as an image of its own. With `anySize` they need not have the window's.
ImageSet asImages(WindowSet rows, Size window, const fs::path& path, bool anySize, const Log& log) {
  const Size shape = anySize && rows.window().area() != window.area() ? likeliestShape(rows) : window;
  const auto samples = std::make_shared<WindowSet>(shapedAs(std::move(rows), shape, path, log));
  ImageSet set{path.string(), {}};
  for (size_t i = 0; i < samples->size(); ++i)
    set.entries.push_back(
        {.origin = sampleOrigin(path, i), .file = path, .frame = {samples, {(*samples)[i], shape}}});
  return set;
}

Size chooseWindow(const TrainingSettings& settings, const PositiveInput& first) {
  const Size usual = settings.params.features.window;
  const Size given = settings.choosesFromData()
                         ? Size{settings.given.width.value_or(0), settings.given.height.value_or(0)}
                         : usual;
  if (given.area() > 0) return given;
  if (first.images) {
    const Size window =
        (settings.fit == Fit::widen ? windowForObjects : windowToFindObjects)(*first.images, given);
    return settings.given.portable && given == Size() ? shrunkToPortable(window) : window;
  }
  if (first.rows.size() == 0) return usual;
  const auto area = static_cast<int>(first.rows.window().area());
  if (given.width > 0) return {given.width, std::max(3, area / given.width)};
  if (given.height > 0) return {std::max(3, area / given.height), given.height};
  return likeliestShape(first.rows);
}

/// With `anySize`, the samples of a .vec need not have the window's size.
Positives cutPositives(const TrainingSettings& settings, std::optional<Size> window, Fit fit, bool anySize,
                       const Runtime& runtime) {
  std::vector<PositiveInput> inputs = openPositives(settings, runtime.log);
  ModelParams params = settings.params;
  params.features.window = window ? *window : chooseWindow(settings, inputs.front());
  if (!window) requireTrainable(params);
  if (!window && settings.given.portable) requirePortableWindow(params.features.window);
  const Size size = params.features.window;

  Positives all{{}, {WindowSet(size), {}, {}, {}}, {}};
  for (PositiveInput& input : inputs) {
    if (!input.images && fit != Fit::widen)
      input.images = asImages(std::move(input.rows), size, input.path, anySize, runtime.log);
    all.form += fmt::format("{}{}", all.form.empty() ? "" : ", ",
                            input.images ? input.images->form : input.path.string());
    if (!input.images) {
      const WindowSet samples = shapedAs(std::move(input.rows), size, input.path, runtime.log);
      all.crops.windows.append(samples);
      for (size_t i = 0; i < samples.size(); ++i) all.crops.origins.push_back(sampleOrigin(input.path, i));
      continue;
    }
    Crops crops = cutCrops(*input.images, size, fit, SIZE_MAX, runtime.stop);
    if (crops.windows.size() == 0)
      failWith(fmt::format("{} gives no positive sample", input.images->form), crops.findings);
    all.crops.windows.append(crops.windows);
    std::ranges::move(crops.origins, std::back_inserter(all.crops.origins));
    std::ranges::move(crops.patches, std::back_inserter(all.crops.patches));
    all.crops.findings = std::move(crops.findings);
    all.crops.remarks = std::move(crops.remarks);
    all.annotated.form = fmt::format("the rest of {}", input.images->form);
    std::ranges::copy_if(input.images->entries, std::back_inserter(all.annotated.entries),
                         [](const ImageEntry& entry) { return entry.annotated && !entry.file.empty(); });
  }
  return all;
}

ImageSet withBoxesIgnored(ImageSet set) {
  for (ImageEntry& entry : set.entries) {
    for (Annotation& object : entry.objects) object.ignored = true;
  }
  return set;
}

/// The annotated positives, and then the other negatives. Where negatives are named and a picture is not
/// among them, nothing says that all its objects have boxes.
ImageSet withPicturesOfObjects(ImageSet negatives, const ImageSet& annotated) {
  std::vector<ImageEntry> entries = withBoxesJoined(annotated).entries;
  std::map<PictureKey, size_t> places;
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i].partlyLabelled = true;
    places[pictureKeyOf(entries[i])] = i;
  }
  negatives = withBoxesIgnored(std::move(negatives));
  for (ImageEntry& entry : negatives.entries) {
    const auto place = places.empty() || entry.file.empty() ? places.end() : places.find(pictureKeyOf(entry));
    if (place == places.end()) {
      entries.push_back(std::move(entry));
      continue;
    }
    ImageEntry& picture = entries[place->second];
    picture.partlyLabelled = false;
    std::ranges::copy_if(entry.objects, std::back_inserter(picture.objects), [&](const Annotation& object) {
      return std::ranges::count(picture.objects, object.box, &Annotation::box) == 0;
    });
  }
  negatives.entries = std::move(entries);
  return negatives;
}

/// The annotated positives may shrink to `usefulSide`, unless that is 0.
Negatives openNegatives(const TrainingSettings& settings, const Positives& positives, AnnotatedAs use,
                        int usefulSide, const HostBudget& budget, const Runtime& runtime) {
  const Dataset named = settings.negatives();
  const Dataset& namedHard = settings.given.hardNegatives;
  const auto read = [&](const Dataset& data) {
    return readDataset(data, Purpose::backgrounds, {runtime.log});
  };
  if (named.empty() && namedHard.empty() && positives.annotated.entries.empty()) {
    throw UsageError("`negatives` or `bg` is required, since the positives are not boxes in larger images");
  }
  const StoreOptions store{
      positives.crops.windows.window(),  budget.forImages() / (namedHard.empty() ? 1 : 2),
      settings.given.maxImageSize,       budget.forUncachedImages(),
      use == AnnotatedAs::wholePictures, runtime.log};
  ImageSet ordinary = positives.annotated;
  for (ImageEntry& entry : ordinary.entries) entry.usefulSide = usefulSide;
  if (!named.empty()) {
    ordinary = store.keepsObjects ? withPicturesOfObjects(read(named), ordinary) : read(named);
  }
  if (namedHard.empty()) return {{std::move(ordinary), store, runtime.stop}, std::nullopt};
  ImageStore hard(withBoxesIgnored(read(namedHard)), store, runtime.stop);
  if (named.empty()) {
    // The positives may be crops, with no rest.
    ordinary.form = hard.set().form;
    std::ranges::copy(hard.set().entries, std::back_inserter(ordinary.entries));
  }
  return {{std::move(ordinary), store, runtime.stop}, std::move(hard)};
}

/// That of the releases which took the small objects of all classes together.
int formerPictureSide(const Crops& crops) {
  std::vector<ObjectPatch> objects = crops.patches;
  for (ObjectPatch& object : objects) object.label.clear();
  return usefulPictureSide(objects, crops.windows.window());
}

}  // namespace

Positives readPositives(const TrainingSettings& settings, std::optional<Size> window,
                        const Runtime& runtime) {
  return cutPositives(settings, window, settings.fit, !settings.given.extend.empty(), runtime);
}

Positives readPatches(const TrainingSettings& settings, Size window, const Runtime& runtime) {
  return cutPositives(settings, window, Fit::surround, true, runtime);
}

std::vector<fs::path> inputFilesOf(const TrainingSettings& settings) {
  std::vector<fs::path> files = settings.negatives().paths;
  std::ranges::move(filesOf(readDataset(settings.negatives(), Purpose::backgrounds, {.streamVideos = true})),
                    std::back_inserter(files));
  std::ranges::move(settings.positivePaths(), std::back_inserter(files));
  for (const PositiveInput& input : openPositives(settings, {})) {
    if (input.images) std::ranges::move(filesOf(*input.images), std::back_inserter(files));
  }
  return files;
}

Negatives readNegatives(const TrainingSettings& settings, const Positives& positives, AnnotatedAs use,
                        const HostBudget& budget, const Runtime& runtime) {
  const auto shrunkTo = [&](int side) {
    return openNegatives(settings, positives, use, side, budget, runtime);
  };
  const Crops& crops = positives.crops;
  if (use != AnnotatedAs::wholePictures || !supplyOf(crops.patches).inPictures ||
      !settings.given.extend.empty())
    return shrunkTo(0);
  const int side = usefulPictureSide(crops.patches, crops.windows.window());
  // A folder keeps the size of pictures that it was trained on. Only their fingerprint tells which that is.
  if (const int former = formerPictureSide(crops); settings.savedBackgrounds && former != side) {
    for (const int tried : {side, former}) {
      if (Negatives read = shrunkTo(tried); read.backgrounds.fingerprint() == settings.savedBackgrounds)
        return read;
    }
  }
  return shrunkTo(side);
}

TrainingInputs::TrainingInputs(const TrainingSettings& given, Positives read, const HostBudget& budget,
                               const Runtime& runtime)
    : settings(fittedTo(read.crops, given, runtime.log)),
      negatives(readNegatives(given, read, given.annotatedAs, budget, runtime)),
      positives(std::move(read.crops)) {
  requireContrast(positives, settings.params.features.type);
  warnOf(negatives.backgrounds.set().findings, runtime.log);
  if (negatives.hard && !given.negatives().empty()) warnOf(negatives.hard->set().findings, runtime.log);
}

}  // namespace cascade
