#include "trainer/tuning/tune.hpp"

#include "features/base/interruption.hpp"
#include "features/base/median.hpp"
#include "trainer/backend/stopwatch.hpp"
#include "trainer/training/folder/detector_folder.hpp"
#include "trainer/training/options/field_tables.hpp"
#include "trainer/tuning/setting_grid.hpp"
#include "trainer/tuning/tuning_report.hpp"

namespace cascade {
namespace {

/// So many pictures are searched one at a time, for their times. The others share the cores.
constexpr size_t timedPictures = 15;

/// Takes several values after one flag, or numbers with commas between them.
template <class Value>
Field listField(const std::string& name, std::vector<Value>& target, const std::string& help,
                Range range = {}) {
  Value example{};
  const auto requireValid = [name, range, &target] {
    for (Value value : target) field(name, value, "", range).requireValid();
  };
  const auto parse = [name, requireValid, &target](const std::string& text) {
    for (const std::string_view word : splitWords(text, std::is_same_v<Value, cv::Size> ? "" : ","))
      target.push_back(parsed<Value>(name, std::string(word)));
    requireValid();
  };
  const std::string single = field(name, example, "").valueName;
  Field made{name, single.substr(0, single.find('=')) + "...", help, parse, Field::repeats};
  made.requireValid = requireValid;
  return made;
}

/// The places of up to `count` among `total`, at even steps.
std::vector<size_t> evenlySpread(size_t total, size_t count) {
  std::vector<size_t> places(std::min(total, count));
  for (size_t i = 0; i < places.size(); ++i) places[i] = (2 * i + 1) * total / (2 * places.size());
  return places;
}

/// Crowded pictures are slow to search, and few of them rank the settings as surely.
size_t enoughPictures(const std::vector<ImageEntry>& entries) {
  constexpr size_t enoughObjects = 400;
  size_t objects = 1;
  for (const ImageEntry& entry : entries) objects += entry.objects.size();
  return std::clamp<size_t>(enoughObjects * entries.size() / objects, 30, 100);
}

/// The annotated pictures that a tuning uses.
class TuningPictures {
 public:
  /// Decodes them once, since some formats give boxes only as shares of their pictures.
  TuningPictures(const ValidationSet& set, std::optional<int> asked, const Runtime& runtime) {
    std::vector<ImageEntry> annotated;
    std::ranges::copy_if(set.images().entries, std::back_inserter(annotated), &ImageEntry::annotated);
    const size_t most = asked ? *asked : enoughPictures(annotated);
    if (annotated.size() > most)
      runtime.log.info("taking {} of the {} pictures; `pictures` takes more", most, annotated.size());
    ImageSet chosen;
    for (const size_t place : evenlySpread(annotated.size(), most))
      chosen.entries.push_back(annotated[place]);
    Findings all = set.images().findings;
    const auto note = [&](const Picture& picture) -> std::function<void()> {
      if (picture.cutShort) return {};
      Findings findings;
      const ImageEntry& entry = chosen.entries[picture.entry];
      const Truth truth = truthOf(entry, picture.grey.size(), false, set.classes(), findings);
      return [&, findings, truth] {
        all.insert(all.end(), findings.begin(), findings.end());
        entries.push_back(entry);
        truths.push_back(truth);
        for (const Rect box : truth.objects) objects.emplace_back(box.width, box.height);
      };
    };
    const Findings unread = forEachPicture(chosen, note, runtime.stop);
    all.insert(all.end(), unread.begin(), unread.end());
    if (objects.empty()) failWith(fmt::format("there is no object to tune on in {}", set.images().form), all);
    warnOf(all, runtime.log);
  }

  std::vector<ImageEntry> entries;  ///< only those that can be read
  std::vector<Truth> truths;
  std::vector<cv::Size> objects;
};

/// One setting at work.
struct SettingTrial {
  Contender contender;
  std::vector<ImageResult> images;
  std::vector<double> milliseconds = {};

  void search(ObjectDetector& detector, const cv::Mat& pixels, size_t picture) {
    std::vector<WindowGroup>& found = images[picture].detections = contender.detectAll(detector, pixels);
    if (contender.kind == DetectorKind::hog)
      std::ranges::stable_sort(found, std::greater(), &WindowGroup::windows);
  }
};

/// Every setting sees a picture before the next one comes, so a change in the machine's load touches all
/// alike. Returns the median size of the timed pictures.
cv::Size runTrials(std::vector<SettingTrial>& trials, const TuningPictures& pictures,
                   ObjectDetector& detector, const std::stop_token& stop) {
  const std::vector<size_t> timedPlaces = evenlySpread(pictures.entries.size(), timedPictures);
  ImageSet others;
  std::vector<size_t> otherPlaces;
  for (size_t place = 0; place < pictures.entries.size(); ++place) {
    if (std::ranges::binary_search(timedPlaces, place)) continue;
    others.entries.push_back(pictures.entries[place]);
    otherPlaces.push_back(place);
  }
  const auto searchAll = [&](const Picture& picture) {
    for (SettingTrial& trial : trials) trial.search(detector, picture.pixels, otherPlaces[picture.entry]);
    return std::function<void()>();
  };
  Findings findings = forEachPicture(others, searchAll, stop);

  std::vector<cv::Size> sizes;
  for (const size_t place : timedPlaces) {
    const cv::Mat pixels = decodeEntry(pictures.entries[place], findings, Channels::asStored);
    if (pixels.empty()) break;
    sizes.push_back(pixels.size());
    // The first search of a picture also pays for buffers of its size, and for cold caches.
    trials.front().search(detector, pixels, place);
    for (SettingTrial& trial : trials) {
      throwIfStopped(stop);
      const Stopwatch watch;
      trial.search(detector, pixels, place);
      trial.milliseconds.push_back(1000 * watch.elapsed().count());
    }
  }
  if (!findings.empty()) failWith("a picture changed while it was in use", findings);
  return medianOf(sizes, &cv::Size::area);
}

/// minNeighbors costs no time, and is what the average precision runs over. So the one of best F1 is taken.
TunedSetting outcomeOf(const SettingTrial& trial, const Contender& usual, const TuneOptions& options) {
  const Contender& contender = trial.contender;
  const Curve curve = curveOf(trial.images, options.iou, contender.tunedBy());
  DetectOptions given = contender.settings.given;
  Cutoff cutoff = contender.cutoff;
  if (contender.kind != DetectorKind::whole) {
    const auto f1At = [&](int neighbours) { return curve.atNeighbours(neighbours).f1(); };
    given.minNeighbors = cutoff.minNeighbours = options.minNeighbors.empty()
                                                    ? curve.bestNeighbours()
                                                    : std::ranges::max(options.minNeighbors, {}, f1At);
  }
  const CurvePoint point = curve.at(cutoff);
  return {given,           medianOf(trial.milliseconds), curve.averagePrecision(), point.recall,
          point.precision, searchAlike(contender, usual)};
}

/// Without options, but for those that say which of its detectors is meant.
Contender usualContender(const DetectionModel& model, const TuneOptions& options) {
  DetectOptions given;
  if (!options.minNeighbors.empty()) given.minNeighbors = options.minNeighbors.front();
  // For the message, if it has no use for them.
  if (!options.windows.empty())
    detectSettings({.minNeighbors = given.minNeighbors, .windows = 1}, {&model, 1});
  return {model, detectSettings(given, {&model, 1})};
}

}  // namespace

Fields fieldsOf(TuneOptions& options) {
  return {
      field("milliseconds", options.milliseconds, "Name the best setting that takes no longer for a frame",
            {0}),
      listField("scale_factor", options.scaleFactors, "The scale factors to try", {1.001}),
      listField("min_size", options.minSizes, "The smallest boxes to try; 0 is the model's own"),
      listField("max_size", options.maxSizes, "The largest boxes to try; 0 is the model's own"),
      listField("windows", options.windows, "Whole detector: the numbers of windows to try",
                {1, mostWindowsAtOnce}),
      listField("min_neighbors", options.minNeighbors, "Tune the cascade alone, and choose among these", {1}),
      field("pictures", options.pictures, "Take at most so many pictures; by default from 30 to 100", {1}),
      field("iou", options.iou, "The overlap from which a box is right", {0.01, 1}),
      field("json", options.json, "Write all figures here").writes("FILE")};
}

Tuning rankSettings(std::vector<TunedSetting> settings, std::optional<double> milliseconds) {
  std::ranges::stable_sort(settings, {}, [](const TunedSetting& each) {
    return std::pair(each.milliseconds, -each.averagePrecision);
  });
  std::optional<size_t> best;
  double most = -1;
  for (size_t i = 0; i < settings.size(); ++i) {
    // A gain that three digits do not show is not worth any time.
    const double shown = std::round(1000 * settings[i].averagePrecision);
    settings[i].isUnbeaten = shown > most;
    most = std::max(most, shown);
    if (settings[i].isUnbeaten && (!milliseconds || settings[i].milliseconds <= *milliseconds)) best = i;
  }
  return {std::move(settings), best};
}

Tuning tuneWith(const Model& model, const Dataset& truth, const TuneOptions& options, Runtime& runtime) {
  if (truth.empty()) throw UsageError("tuning needs annotated pictures");
  requireValidFields(options);
  requireValidFields(truth.reading);
  const DetectionModel& parts = model.data();
  Contender usual = usualContender(parts, options);
  if (parts.cascade) runtime.startEngines();
  ValidationSet set(truth, {}, {.log = runtime.log, .takesSeveralClasses = !usual.labels.empty()});
  assignClasses({&usual, 1}, set, runtime.log);

  OutputGuard& guard = *runtime.guard;
  guard.addInputs(truth.paths);
  guard.addInputs(filesOf(set.images()));
  guard.addInputs({parts.file});
  if (parts.whole && !parts.file.empty()) guard.addInputs(DetectorFolder(parts.file.parent_path()).files());
  std::optional<OutputFile> json;
  if (!options.json.empty()) json.emplace(guard.open(options.json, outputs::tuning)).requireReplaceable();

  const TuningPictures pictures(set, options.pictures, runtime);
  std::vector<ImageResult> blank(pictures.truths.size());
  for (size_t i = 0; i < blank.size(); ++i) blank[i].truth = pictures.truths[i];
  std::vector<SettingTrial> trials;
  for (const DetectOptions& setting : settingGrid(usual, options, pictures.objects)) {
    trials.push_back({{parts, detectSettings(setting, {&parts, 1})}, blank});
    trials.back().contender.classOfLabel = usual.classOfLabel;
  }
  // HOG must not move to another device between two timings.
  runtime.staysOnCpu = [](double) { return false; };
  const std::unique_ptr<ObjectDetector> detector = makeDetector(parts, runtime);
  runtime.log.info("trying {} settings on {} pictures; device: {}", trials.size(), blank.size(),
                   detector->device);
  const cv::Size frame = runTrials(trials, pictures, *detector, runtime.stop);

  std::vector<TunedSetting> settings(trials.size());
  std::ranges::transform(trials, settings.begin(),
                         [&](const SettingTrial& trial) { return outcomeOf(trial, usual, options); });
  Tuning tuning = rankSettings(std::move(settings), options.milliseconds);
  const TuningConditions conditions{parts, options, detector->device, blank.size(), pictures.objects.size(),
                                    frame};
  tuning.text = tuningText(tuning, conditions);
  tuning.json = tuningJson(tuning, conditions);
  if (json) json->write(tuning.json);
  return tuning;
}

}  // namespace cascade
