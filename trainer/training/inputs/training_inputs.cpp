#include "trainer/training/inputs/training_inputs.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <map>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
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

std::vector<PositiveInput> openPositives(const TrainingSettings& settings) {
  std::vector<PositiveInput> inputs;
  if (!settings.vecFile.empty()) inputs.push_back({settings.vecFile, readVecRows(settings.vecFile), {}});
  const auto isVec = [](const fs::path& path) { return lowerCase(path.extension().string()) == ".vec"; };
  std::vector<fs::path> images;
  for (const fs::path& path : settings.positives) {
    isVec(path) ? inputs.push_back({path, readVecRows(path), {}}) : images.push_back(path);
  }
  ReadSettings reading = settings.reading;
  if (!settings.validation.empty()) reading.classRule = ClassRule::ifLabelled;
  if (!images.empty()) inputs.push_back({{}, {}, readDatasets(images, reading, Purpose::objects)});
  return inputs;
}

/// Each sample as an image of its own. With `anySize` they need not have the window's.
ImageSet asImages(WindowSet rows, Size window, const fs::path& path, bool anySize) {
  const Size shape = anySize && rows.window().area() != window.area() ? likeliestShape(rows) : window;
  const auto samples = std::make_shared<WindowSet>(shapedAs(std::move(rows), shape, path));
  ImageSet set{path.string(), {}};
  for (size_t i = 0; i < samples->size(); ++i)
    set.entries.push_back(
        {.origin = sampleOrigin(path, i), .file = path, .frame = {samples, {(*samples)[i], shape}}});
  return set;
}

Size chooseWindow(const TrainingSettings& settings, const PositiveInput& first) {
  const Size flags = settings.params.features.window;
  const auto isOpen = [&](const char* flag) {
    return settings.choosesFromData() && !settings.givenFlags.contains(flag);
  };
  const Size given{isOpen("-w") ? 0 : flags.width, isOpen("-h") ? 0 : flags.height};
  if (given.area() > 0) return given;
  if (first.images) {
    const Size window =
        (settings.recipe.isClassic() ? windowForObjects : windowToFindObjects)(*first.images, given);
    return settings.recipe.portable && given == Size() ? shrunkToPortable(window) : window;
  }
  if (first.rows.size() == 0) return flags;
  const auto area = static_cast<int>(first.rows.window().area());
  if (given.width > 0) return {given.width, std::max(3, area / given.width)};
  if (given.height > 0) return {std::max(3, area / given.height), given.height};
  return likeliestShape(first.rows);
}

/// With `anySize`, the samples of a .vec need not have the window's size.
Positives cutPositives(const TrainingSettings& settings, std::optional<Size> window, Fit fit, bool anySize,
                       const std::stop_token& stop) {
  std::vector<PositiveInput> inputs = openPositives(settings);
  ModelParams params = settings.params;
  params.features.window = window ? *window : chooseWindow(settings, inputs.front());
  if (!window) requireTrainable(params);
  if (!window && settings.recipe.portable) requirePortableWindow(params.features.window);
  const Size size = params.features.window;

  Positives all{{}, {WindowSet(size), {}, {}, {}}, {}};
  for (PositiveInput& input : inputs) {
    if (!input.images && fit != Fit::widen)
      input.images = asImages(std::move(input.rows), size, input.path, anySize);
    all.form += fmt::format("{}{}", all.form.empty() ? "" : ", ",
                            input.images ? input.images->form : input.path.string());
    if (!input.images) {
      const WindowSet samples = shapedAs(std::move(input.rows), size, input.path);
      all.crops.windows.append(samples);
      for (size_t i = 0; i < samples.size(); ++i) all.crops.origins.push_back(sampleOrigin(input.path, i));
      continue;
    }
    Crops crops = cutCrops(*input.images, size, fit, SIZE_MAX, stop);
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

}  // namespace

Positives readPositives(const TrainingSettings& settings, std::optional<Size> window,
                        const std::stop_token& stop) {
  return cutPositives(settings, window, settings.recipe.isClassic() ? Fit::widen : Fit::matchArea,
                      !settings.recipe.baseModel.empty(), stop);
}

Positives readPatches(const TrainingSettings& settings, Size window, const std::stop_token& stop) {
  return cutPositives(settings, window, Fit::surround, true, stop);
}

std::vector<fs::path> inputFilesOf(const TrainingSettings& settings) {
  std::vector<fs::path> files = settings.allNegatives();
  ReadSettings reading = settings.reading;
  reading.streamVideos = true;
  if (!files.empty())
    std::ranges::move(filesOf(readDatasets(files, reading, Purpose::backgrounds)), std::back_inserter(files));
  std::ranges::move(settings.allPositives(), std::back_inserter(files));
  for (const PositiveInput& input : openPositives(settings)) {
    if (input.images) std::ranges::move(filesOf(*input.images), std::back_inserter(files));
  }
  return files;
}

Negatives readNegatives(const TrainingSettings& settings, const Positives& positives, AnnotatedAs use,
                        const HostBudget& budget, const std::stop_token& stop) {
  const std::vector<fs::path> paths = settings.allNegatives();
  const std::vector<fs::path>& hardPaths = settings.recipe.hardNegatives;
  if (paths.empty() && hardPaths.empty() && positives.annotated.entries.empty()) {
    throw UsageError("--negatives or -bg is required, since the positives are not boxes in larger images");
  }
  const StoreOptions store{positives.crops.windows.window(), budget.forImages() / (hardPaths.empty() ? 1 : 2),
                           settings.maxImageSize, budget.forPassingImages(),
                           use == AnnotatedAs::wholePictures};
  ImageSet ordinary = positives.annotated;
  const std::vector<ObjectPatch>& objects = positives.crops.patches;
  if (store.keepsObjects && supplyOf(objects).inPictures && settings.recipe.baseModel.empty()) {
    const int side = usefulPictureSide(objects, store.window);
    for (ImageEntry& entry : ordinary.entries) entry.usefulSide = side;
  }
  if (!paths.empty()) {
    ImageSet named = readDatasets(paths, settings.reading, Purpose::backgrounds);
    ordinary = store.keepsObjects ? withPicturesOfObjects(std::move(named), ordinary) : std::move(named);
  }
  if (hardPaths.empty()) return {{std::move(ordinary), store, stop}, std::nullopt};
  ImageStore hard(withBoxesIgnored(readDatasets(hardPaths, settings.reading, Purpose::backgrounds)), store,
                  stop);
  if (paths.empty()) {
    // The positives may be crops, with no rest.
    ordinary.form = hard.set().form;
    std::ranges::copy(hard.set().entries, std::back_inserter(ordinary.entries));
  }
  return {{std::move(ordinary), store, stop}, std::move(hard)};
}

int negativeCountFor(size_t positiveCount) {
  return static_cast<int>(std::clamp<size_t>(positiveCount, 1000, 10'000));
}

TrainingSettings withChoicesFrom(const Crops& crops, TrainingSettings settings) {
  const WindowSet& positives = crops.windows;
  if (!settings.recipe.isClassic()) fitRecipe(settings, supplyOf(crops.patches));
  settings.params.features.window = positives.window();
  if (!settings.choosesFromData() || !settings.recipe.isClassic()) return settings;
  std::vector<std::string> chosen;
  const auto choose = [&](const char* flag, int& value, size_t choice) {
    if (settings.givenFlags.contains(flag)) return;
    value = static_cast<int>(choice);
    chosen.push_back(fmt::format("{} {}", flag, value));
  };
  choose("-w", settings.params.features.window.width, positives.window().width);
  choose("-h", settings.params.features.window.height, positives.window().height);
  // All of them: stages go on with those that are left, so none need be held in reserve.
  choose("-numPos", settings.positiveCount, std::min<size_t>(positives.size(), mostSamplesPerClass));
  choose("-numNeg", settings.negativeCount, negativeCountFor(settings.positiveCount));
  if (!chosen.empty()) spdlog::info("chosen from the data: {}", fmt::join(chosen, " "));
  return settings;
}

TrainingInputs::TrainingInputs(const TrainingSettings& given, Positives read, const HostBudget& budget,
                               const std::stop_token& stop)
    : settings(withChoicesFrom(read.crops, given)),
      negatives(readNegatives(given, read, annotatedUseOf(given), budget, stop)),
      positives(std::move(read.crops)) {
  requireContrast(positives, settings.params.features.type);
  warnOf(negatives.backgrounds.set().findings);
  if (negatives.hard && !given.allNegatives().empty()) warnOf(negatives.hard->set().findings);
}

}  // namespace cascade
