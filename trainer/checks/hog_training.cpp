#include "trainer/checks/hog_training.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/worker_pool.hpp"
#include "trainer/training/inputs/flat_positives.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {
namespace {

/// Of the positives. The negatives follow their number, and both together set the memory.
constexpr size_t mostHogSamples = 4000;
constexpr size_t drawsPerObject = 8;
constexpr double svmCost = 0.01;
constexpr Variation hogVariation{
    .shift = 1, .scale = 0.08, .rotation = 10, .lighting = 0.5, .blur = 0.3, .sharpen = 1.5, .noise = 3};

/// Cuts windows from a fresh draw of the backgrounds in each round.
class HogNegatives {
 public:
  HogNegatives(const ImageStore& store, Size window, uint64_t seed, std::stop_token stop)
      : store_(store), window_(window), random_(seed, Draw::hog), stop_(std::move(stop)) {}

  /// `boxesIn(sheet, random)` gives boxes, the most wanted first. Each sheet has an equal share of `count`.
  template <class BoxesIn>
  WindowSet cut(uint64_t windowBudget, size_t count, const BoxesIn& boxesIn) {
    const Random random = random_[round_++];
    std::vector<size_t> all(store_.backgrounds().size());
    std::iota(all.begin(), all.end(), 0);
    // A picture has about two windows a pixel. Past four views of it, further ones hold little that is new.
    constexpr uint64_t windowsPerPixel = 2 * 4;
    uint64_t enough = 0;
    for (const Size size : store_.sizes()) enough += windowsPerPixel * size.area();
    Sheets sheets(window_, {.flips = 2, .zoom = 1.5});
    sheets.add(store_, all, std::min(windowBudget, enough), random[0]);
    std::vector<WindowSet> parts(sheets.count());
    tbb::parallel_for(size_t{0}, parts.size(), [&](size_t i) {
      throwIfStopped(stop_);
      const Image sheet = sheets.render(i);
      std::vector<Rect> boxes = boxesIn(sheet.view, random[1][i]);
      boxes.resize(std::min(boxes.size(), divideUp(count, parts.size())));
      parts[i] = windowsAt(asMat(sheet.view), boxes, window_);
    });
    WindowSet windows(window_);
    for (const WindowSet& part : parts) windows.append(part);
    return windows;
  }

 private:
  const ImageStore& store_;
  Size window_;
  Random random_;
  std::stop_token stop_;
  uint64_t round_ = 0;
};

std::vector<Rect> anyBoxes(Size image, Size window, Random random) {
  const DetectionPlan plan = detectionPlan(image, window, {});
  std::vector<Rect> boxes(mostHogSamples);
  for (Rect& box : boxes) {
    const DetectionLevel& level = plan.levels[random.below(plan.levels.size())];
    const auto column = static_cast<int>(random.below(level.grid.x.count));
    box = level.boxAt(column, static_cast<int>(random.below(level.grid.y.count)));
  }
  return boxes;
}

std::vector<Rect> falseAlarmsOf(WindowDetector& detector, Size window, ImageView image, Random random) {
  const DetectionPlan plan = detectionPlan(image.size, window, {});
  std::vector<WindowHit> hits = detector.detect(image, plan, Detail::hits).hits;
  std::ranges::sort(hits);
  std::vector<Rect> boxes;
  for (const size_t i : random.order(hits.size()))
    boxes.push_back(plan.levels[hits[i].level].boxAt(hits[i].column, hits[i].row));
  return boxes;
}

/// All windows inside the SVM's margin, the worst first.
std::vector<Rect> falseAlarmsOf(BasicHog& hog, ImageView image) {
  std::vector<HogDetection> hits =
      hog.detect({asMat(image)}, {.hitThreshold = -1, .scale = 1.3, .groupThreshold = 0}).front();
  std::ranges::stable_sort(hits, std::greater(), &HogDetection::score);
  std::vector<Rect> boxes(hits.size());
  std::ranges::transform(hits, boxes.begin(), [](const HogDetection& hit) { return asRect(hit.box); });
  return boxes;
}

}  // namespace

ObjectPatch reshapedFor(ObjectPatch object, Size window) {
  const cv::Size2f shape = asCvSize(window);
  const cv::Size2f size = shape * std::max(object.box.width / shape.width, object.box.height / shape.height);
  object.box = {object.box.tl() - cv::Point2f(size - object.box.size()) / 2, size};
  return object;
}

WindowSet windowsAt(const cv::Mat& grey, std::span<const Rect> boxes, Size window) {
  WindowSet windows(window, boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) {
    const ObjectPatch patch = patchAround(grey, asCvRect(boxes[i]), window, 0);
    ObjectPainter{{&patch, 1}, window}.paint(0, Random(0, Draw::positives), windows[i]);
  }
  return windows;
}

cv::Mat describeWindows(BasicHog& hog, const WindowSet& windows) {
  std::vector<cv::Mat> images(windows.size());
  for (size_t i = 0; i < images.size(); ++i) images[i] = asMat({windows[i], windows.window()});
  cv::Mat rows;
  cv::vconcat(hog.compute(images), rows);
  return rows;
}

HogModel hogGeometryFor(Size cascadeWindow) {
  const int side = std::max(2, cvRound(std::sqrt(cascadeWindow.area()) / 6));
  const auto inCells = [&](int length) { return side * std::max(2, cvRound(1.0 * length / side)); };
  const cv::Size cell(side, side);
  return {.window = {inCells(cascadeWindow.width), inCells(cascadeWindow.height)},
          .block = cell * 2,
          .blockStride = cell,
          .cell = cell,
          .signedGradient = true};
}

HogModel trainHog(const TrainingSettings& sources, const CheckContext& context) {
  HogModel model = hogGeometryFor(context.windowOf(0));
  const Size window = asSize(model.window);
  Positives objects = readPatches(sources, context.windowOf(0), context.runtime);
  const Negatives backgrounds = readNegatives(sources, objects, AnnotatedAs::partsWithoutObjects,
                                              HostBudget(context.runtime.memory), context.runtime);
  requireContrast(objects.crops, FeatureType::lbp);
  warnOf(objects.crops.findings, context.runtime.log);
  warnOf(backgrounds.backgrounds.set().findings, context.runtime.log);
  for (ObjectPatch& object : objects.crops.patches) object = reshapedFor(std::move(object), window);

  BasicHog describer(model, context.runtime.openDevice());
  const ObjectPainter painter{objects.crops.patches, window, hogVariation};
  // Each positive brings 2.5 negatives. Each of their values takes 16 bytes in liblinear, and two floats
  // here.
  constexpr size_t bytesPerValue = (16 + 2 * sizeof(float)) * 7 / 2;
  const size_t affordable = context.sampleBytes / (model.descriptorSize() * bytesPerValue);
  const size_t count =
      std::min(std::clamp(drawsPerObject * painter.objects.size(), mostHogSamples / 4, mostHogSamples),
               std::max(affordable, mostHogSamples / 20));
  const cv::Mat positives =
      describeWindows(describer, painter.paintMany(Random(sources.seed, Draw::positives), 0, count));
  cv::Mat negatives;
  HogNegatives miner(backgrounds.backgrounds, window, sources.seed, context.runtime.stop);
  const auto addNegatives = [&](uint64_t windowBudget, size_t wanted, const auto& boxesIn) {
    negatives.push_back(describeWindows(describer, miner.cut(windowBudget, wanted, boxesIn)));
  };
  constexpr uint64_t scannedByCascades = 80'000'000;
  constexpr uint64_t scannedByHog = 30'000'000;
  addNegatives(scannedByCascades, count / 2,
               [&](ImageView sheet, Random random) { return anyBoxes(sheet.size, window, random); });
  if (negatives.empty())
    throw Error("no negative image holds HOG's window of {}x{}", window.width, window.height);
  const size_t models =
      context.detectors.size() - std::count(context.detectors.begin(), context.detectors.end(), nullptr);
  for (size_t i = 0; i < context.detectors.size(); ++i) {
    if (!context.detectors[i] || !context.detectors[i]->windows) continue;
    addNegatives(scannedByCascades / models, count / models, [&](ImageView sheet, Random random) {
      return falseAlarmsOf(*context.detectors[i]->windows, context.windowOf(i), sheet, random);
    });
  }
  model.weights = fitLinearSvm(positives, negatives, svmCost);
  WorkerPool<BasicHog> hogs([&] { return BasicHog(model, context.runtime.openDevice()); });
  addNegatives(scannedByHog, count, [&](ImageView sheet, Random) {
    return hogs.use([&](BasicHog& hog) { return falseAlarmsOf(hog, sheet); });
  });
  model.weights = fitLinearSvm(positives, negatives, svmCost);
  context.runtime.log.info("trained HOG at {}x{} on {} draws of {} objects, and {} negatives", window.width,
                           window.height, positives.rows, objects.crops.patches.size(), negatives.rows);
  return model;
}

}  // namespace cascade
