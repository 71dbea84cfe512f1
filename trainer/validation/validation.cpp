#include "trainer/validation/validation.hpp"

#include <atomic>
#include <bit>

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

std::vector<StageFigures> stageFigures(const ModelFigures& figures) {
  const Measurements& measured = figures.measured;
  const std::vector<FlatNode>& nodes = figures.contender.model->cascade->nodes();
  std::vector<StageFigures> stages;
  for (const FlatStage& flat : figures.contender.model->cascade->stages()) {
    StageFigures& stage = stages.emplace_back();
    for (int i = flat.firstNode; i < flat.endNode; ++i) stage.trees += nodes[i].endsTree ? 1 : 0;
    stage.windowsPerImage =
        static_cast<double>(measured.survivors[stages.size()]) / static_cast<double>(measured.images.size());
  }
  for (const ObjectResult& object : measured.objects) {
    if (object.outcome == Outcome::rejected) ++stages[object.depth].objectsLost;
  }
  for (const auto& [length, byWindows] : measured.lengths) {
    std::vector<ScoreCount> counts;
    for (const auto& [windows, count] : byWindows) counts.push_back(count);
    stages[length - 1].curve = Curve(counts, measured.objects.size(), measured.images.size());
  }
  return stages;
}

/// Among equals, the longest.
int bestLengthOf(const std::vector<StageFigures>& stages) {
  const auto best =
      std::max_element(stages.rbegin(), stages.rend(), [](const StageFigures& a, const StageFigures& b) {
        return (a.curve ? a.curve->meanRecall() : -1) < (b.curve ? b.curve->meanRecall() : -1);
      });
  return static_cast<int>(stages.rend() - best);
}

/// Below the window's height, and then by doubling.
std::vector<SizeFigures> sizeFigures(const std::vector<ObjectResult>& objects, int windowHeight) {
  std::map<int, SizeFigures> bins;
  for (const ObjectResult& object : objects) {
    const int least =
        windowHeight * static_cast<int>(std::bit_floor(static_cast<unsigned>(object.height / windowHeight)));
    SizeFigures& bin = bins[least];
    bin = {least, std::max(windowHeight, 2 * least), bin.objects + 1,
           bin.found + (object.outcome == Outcome::found ? 1 : 0)};
  }
  std::vector<SizeFigures> sizes;
  sizes.reserve(bins.size());
  for (const auto& [least, bin] : bins) sizes.push_back(bin);
  return sizes;
}

double featuresPerWindow(const ModelFigures& figures) {
  const Measurements& measured = figures.measured;
  double trees = 0;
  for (size_t i = 0; i < figures.stages.size(); ++i)
    trees += static_cast<double>(measured.survivors[i]) * figures.stages[i].trees;
  const auto [walkedTrees, walkedFeatures] = measured.walks;
  const double perTree =
      walkedTrees == 0 ? 1 : static_cast<double>(walkedFeatures) / static_cast<double>(walkedTrees);
  return trees * perTree / static_cast<double>(std::max<size_t>(1, measured.windowCount));
}

void deriveFigures(ModelFigures& figures, double leastOverlap, size_t classCount) {
  const Contender& contender = figures.contender;
  const Measurements& measured = figures.measured;
  figures.curve = curveOf(measured.images, leastOverlap, contender.tunedBy());
  figures.coco =
      cocoPrecision(contender.results ? measured.listed : cocoImagesOf(measured.images), classCount);
  if (classCount > 1)
    figures.confusions = confusionsOf(measured.images, classCount, contender.cutoff, leastOverlap);
  for (const ObjectResult& object : measured.objects) ++figures.outcomes[object.outcome];
  figures.sizes = sizeFigures(measured.objects, contender.smallestBox().height);
  figures.framing = findFraming(measured.images, contender.cutoff, leastOverlap);
  if (figures.cascadeAlone) {
    deriveFigures(*figures.cascadeAlone, leastOverlap, 1);
    figures.parts.push_back({Part::cascade, figures.cascadeAlone->curve, figures.cascadeAlone->coco.mean});
  }
  for (const auto& [part, images] : measured.parts)
    figures.parts.push_back(
        {part, curveOf(images, leastOverlap, TunedBy::score), cocoPrecision(cocoImagesOf(images)).mean});
  if (contender.kind != DetectorKind::cascade) return;
  figures.stages = stageFigures(figures);
  figures.bestLength = bestLengthOf(figures.stages);
  figures.featuresPerWindow = featuresPerWindow(figures);
}

/// One detector at work on the pictures.
struct MeasuringRun {
  ModelFigures* figures = nullptr;
  std::shared_ptr<ObjectDetector> detector;
  bool ignoresLabels = false;
};

/// A whole detector has two, the second of which is for its cascade.xml.
std::vector<MeasuringRun> measuringRuns(std::vector<ModelFigures>& models, size_t imageCount,
                                        Runtime& runtime) {
  std::vector<MeasuringRun> runs;
  for (ModelFigures& figures : models) {
    const Contender& contender = figures.contender;
    const std::shared_ptr<ObjectDetector> detector =
        contender.model ? makeDetector(*contender.model, runtime) : nullptr;
    if (detector) detector->expectImages(imageCount);
    runs.push_back({&figures, detector});
    if (contender.kind != DetectorKind::whole) continue;
    DetectSettings grouping = contender.settings;
    grouping.given.minNeighbors = grouping.minNeighbours;
    figures.cascadeAlone = std::make_shared<ModelFigures>(ModelFigures{{*contender.model, grouping}});
    runs.push_back({figures.cascadeAlone.get(), detector, true});
  }
  return runs;
}

std::vector<Comparison> compareAll(const std::vector<ModelFigures>& models, double leastOverlap) {
  if (models.size() < 2) return {};
  std::vector<std::vector<double>> precisions;
  precisions.reserve(models.size());
  for (const ModelFigures& model : models)
    precisions.push_back(resampledPrecisions(model.measured.images, leastOverlap));
  std::vector<Comparison> comparisons;
  for (size_t a = 0; a < models.size(); ++a) {
    for (size_t b = a + 1; b < models.size(); ++b) {
      comparisons.push_back({a, b, models[a].curve.averagePrecision() - models[b].curve.averagePrecision(),
                             differenceInterval(precisions[a], precisions[b])});
    }
  }
  return comparisons;
}

}  // namespace

std::vector<std::string> ValidationResults::skippedBoxes() const {
  std::vector<std::string> places;
  for (const auto& [flaw, where] : findings) {
    if (flaw == Flaw::emptyBox || flaw == Flaw::outsideBox || flaw == Flaw::duplicate)
      places.push_back(where);
  }
  return places;
}

std::string ValidationResults::labelOf(const ModelFigures& figures) const {
  const auto fileName = [](const ModelFigures& each) {
    return std::filesystem::path(each.contender.name).filename().string();
  };
  const std::string name = fileName(figures);
  const bool tells =
      !name.empty() && name != "cascade.xml" && std::ranges::count(models, name, fileName) == 1;
  return tells ? name : figures.contender.name;
}

ValidationResults measureModels(std::span<const Contender> contenders, const ValidationSet& set,
                                const ValidationSettings& options, Runtime& runtime, bool withPictures) {
  ValidationResults validation{options, set.images().form};
  if (set.classes().size() > 1) validation.classes = set.classes();
  validation.mergesClasses = set.classes().empty() && set.labels().size() != 1 && set.chosen().size() != 1;
  for (const Contender& contender : contenders) validation.models.push_back({contender});
  const std::vector<MeasuringRun> runs =
      measuringRuns(validation.models, set.images().entries.size(), runtime);
  std::vector<std::atomic<int>> shortestLengths(runs.size());
  std::vector<Size> sizes;
  const auto measure = [&](const Picture& picture, const Truth& truth) {
    std::vector<Measurements> measured;
    for (size_t i = 0; const auto& [figures, detector, ignoresLabels] : runs) {
      const MeasureRequest request{figures->contender,
                                   detector.get(),
                                   options.leastOverlap,
                                   validation.classes,
                                   std::max(1, shortestLengths[i++].load()),
                                   withPictures};
      measured.push_back(measurePicture(request, picture, nameOf(picture, set.images()),
                                        ignoresLabels ? truth.asOneClass() : truth));
    }
    return [&, measured = std::move(measured), grey = picture.grey, entry = picture.entry]() mutable {
      for (size_t i = 0; i < runs.size(); ++i) {
        runs[i].figures->measured.add(std::move(measured[i]));
        shortestLengths[i] = runs[i].figures->measured.shortestLength;
      }
      sizes.push_back(asView(grey).size);
      constexpr size_t sampleCount = 3;
      if (entry * sampleCount >= validation.sampleImages.size() * set.images().entries.size())
        validation.sampleImages.push_back(grey.clone());
    };
  };
  validation.findings = set.forEach(measure, runtime.stop);

  validation.imageCount = sizes.size();
  validation.objectCount = validation.models.front().measured.objects.size();
  std::ranges::stable_sort(sizes, {}, &Size::area);
  validation.medianImage = sizes[sizes.size() / 2];
  validation.largestImagePixels = sizes.back().area();
  for (ModelFigures& figures : validation.models)
    deriveFigures(figures, options.leastOverlap, std::max<size_t>(1, validation.classes.size()));
  validation.comparisons = compareAll(validation.models, options.leastOverlap);
  return validation;
}

Figures figuresOf(const ModelFigures& model, const ValidationResults& validation) {
  const Cutoff& cutoff = model.contender.cutoff;
  const CurvePoint point = model.point();
  Figures figures{point.recall,
                  point.precision,
                  point.falsePerImage,
                  model.curve.averagePrecision(),
                  model.curve.meanRecall(),
                  model.contender.results ? 0 : model.grouped().curve.bestNeighbours(),
                  model.coco.mean,
                  cutoff.minScore,
                  model.curve.bestCutoff().minScore,
                  {},
                  model.confusions};
  for (size_t label = 0; label < validation.classes.size(); ++label) {
    const Curve curve = model.curve.ofClass(label);
    const CurvePoint own = curve.at(cutoff);
    figures.classes.push_back({validation.classes[label], curve.objectCount(), own.recall, own.precision,
                               own.falsePerImage, curve.averagePrecision(), model.coco.ofClass[label]});
  }
  return figures;
}

}  // namespace cascade
