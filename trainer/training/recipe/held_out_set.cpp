#include "trainer/training/recipe/held_out_set.hpp"

#include <tbb/parallel_for.h>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/repeatable_math.hpp"
#include "trainer/model/window_judge.hpp"
#include "trainer/validation/depth_map.hpp"

namespace cascade {
namespace {

/// A thousand, unless the window is so large that they would crowd the memory.
size_t sceneCountFor(Size window) { return std::clamp<size_t>((8 << 20) / window.area(), 100, 1000); }

/// One of the painter's objects in the middle two thirds of a small picture.
Image paintScene(ObjectPainter painter, size_t object, Random random) {
  // From the window's size to 2.7 times that: the detector's grid is coarser for small objects.
  const float zoom = exponential(random.share());
  constexpr float room = 1.5F;
  painter.window = {cvRound(room * zoom * static_cast<float>(painter.window.width)),
                    cvRound(room * zoom * static_cast<float>(painter.window.height))};
  painter.placement.scale *= room;
  painter.textures = nullptr;  // they have the window's size
  const auto pixels = std::make_shared<WindowSet>(painter.window, 1);
  painter.paint(object, random, (*pixels)[0]);
  return {pixels, {(*pixels)[0], painter.window}};
}

std::vector<Rect> inWholePixels(const std::vector<cv::Rect2f>& boxes) {
  std::vector<Rect> rounded(boxes.size());
  std::ranges::transform(boxes, rounded.begin(), [](cv::Rect2f box) { return asRect(box); });
  return rounded;
}

}  // namespace

Curve HeldOutResults::curve() const {
  return {rankDetections(images, leastOverlap), objectCountOf(images),
          static_cast<size_t>(std::max(1, cvRound(pictureCount)))};
}

HeldOutFigures HeldOutResults::figures() const {
  const Curve all = curve();
  const CurvePoint usual = all.atNeighbours(usualNeighbours);
  return {usual.recall, static_cast<double>(usual.falsePositives) / pictureCount, all.meanRecall()};
}

double HeldOutResults::score() const {
  const Curve all = curve();
  return (all.averagePrecision() + all.meanRecall()) / 2;
}

HeldOutSet::HeldOutSet(const ImageStore& store, const std::vector<size_t>& pictures, double leastOverlap)
    : leastOverlap_(leastOverlap) {
  for (const size_t number : pictures) {
    const ImageStore::Background& picture = store.backgrounds()[number];
    images_.push_back({[&store, number] { return store.load(number); },
                       picture.size,
                       {inWholePixels(picture.labels.objects), inWholePixels(picture.labels.ignored)},
                       1.0 * picture.size.width / picture.part.width});
    objectCount_ += picture.labels.objects.size();
  }
  survivors_.resize(images_.size());
  pictureCount_ = static_cast<double>(images_.size());
}

HeldOutSet::HeldOutSet(const ObjectPainter& painter, const ImageStore& store,
                       const std::vector<size_t>& backgrounds, uint64_t windowBudget, uint64_t seed)
    : backgrounds_(std::make_shared<Sheets>(painter.window, SheetOptions{.flips = flipsAndTurns})),
      images_(sceneCountFor(painter.window)),
      objectCount_(painter.objects.size()),
      leastOverlap_(0.4) {
  tbb::parallel_for(size_t{0}, images_.size(), [&](size_t i) {
    const Image scene =
        paintScene(painter, i * painter.objects.size() / images_.size(), Random(seed, Draw::scenes)[i]);
    const auto [width, height] = scene.view.size;
    // The rim is no real background, so nothing that is found there is wrong.
    images_[i] = {[scene] { return Image(scene); },
                  scene.view.size,
                  {{{width / 6, height / 6, width * 2 / 3, height * 2 / 3}}, {{0, 0, width, height}}}};
  });
  const Sheets& sheets = *backgrounds_;
  backgrounds_->add(store, backgrounds, windowBudget, Random(seed, Draw::sheets)[2]);
  for (size_t i = 0; i < sheets.count(); ++i) {
    images_.push_back({[&sheets, i] { return sheets.render(i); },
                       sheets.sizeOf(i),
                       {},
                       1,
                       [&sheets, i](Rect box) { return sheets.isBackground(i, box); }});
  }
  survivors_.resize(images_.size());
  constexpr double windowsPerPicture = 500'000;
  pictureCount_ = static_cast<double>(sheets.windowsBefore(sheets.count())) / windowsPerPicture;
}

ImageResult HeldOutSet::resultOf(const TestImage& image, std::vector<WindowHit> hits,
                                 const DetectionPlan& plan) {
  // So many windows would take long to group, and merge into a few boxes that hide how many they are.
  if (hits.size() > mostGroupedWindows + plan.windowCount / 200) {
    constexpr int windowsEach = 200;
    return {{image.truth.objects, {}},
            std::vector(hits.size() / windowsEach, WindowGroup{{0, 0, 1, 1}, windowsEach})};
  }
  // Windows that are followed keep no margin, so none may break a tie.
  for (WindowHit& hit : hits) hit.margin = 0;
  std::vector<WindowGroup> windows = windowsOf(std::move(hits), plan);
  if (image.countsWindow)
    std::erase_if(windows, [&](const WindowGroup& window) { return !image.countsWindow(window.box); });
  return {image.truth, groupWindows(windows, 1, image.size)};
}

HeldOutResults HeldOutSet::measureFurther(const FlatCascade& cascade, const CascadeEngines& engines,
                                          const std::stop_token& stop) {
  const Size window = cascade.view().window;
  const bool scans = std::ranges::count(survivors_, 0, &Survivors::stages) > 0;
  const std::unique_ptr<WindowDetector> detector = scans ? engines.makeDetector(cascade) : nullptr;
  const WindowJudge judge(cascade);
  HeldOutResults results{std::vector<ImageResult>(images_.size()), pictureCount_, leastOverlap_};
  tbb::parallel_for(size_t{0}, images_.size(), [&](size_t i) {
    throwIfStopped(stop);
    const DetectionPlan plan = detectionPlan(images_[i].size, window, {});
    const Survivors before = std::move(survivors_[i]);
    Survivors now{{}, WindowSet(window), cascade.view().stageCount};
    if (before.stages > 0) {
      const std::vector<uint8_t> verdicts = judge.verdicts(before.pixels, before.stages);
      for (size_t k = 0; k < verdicts.size(); ++k) {
        if (verdicts[k] == 0) continue;
        now.hits.push_back(before.hits[k]);
        now.pixels.append(before.pixels[k]);
      }
    } else {
      const Image image = images_[i].load();
      now.hits = detector->detect(image.view, plan, Detail::hits).hits;
      // More would take much memory, and longer to cut out than the image takes to scan again.
      const size_t mostKept = 200 + plan.windowCount / 200;
      if (now.hits.size() > mostKept) now.stages = 0;
      now.pixels = WindowSet(window, now.stages > 0 ? now.hits.size() : 0);
      for (size_t k = 0; k < now.pixels.size(); ++k) {
        const WindowHit hit = now.hits[k];
        plan.cutWindow(image.view, plan.levels[hit.level].numberOf(hit.column, hit.row), window,
                       now.pixels[k]);
      }
    }
    results.images[i] = resultOf(images_[i], now.hits, plan);
    survivors_[i] = now.stages > 0 ? std::move(now) : Survivors();
  });
  return results;
}

HeldOutResults HeldOutSet::measure(const FlatCascade& cascade, const PyramidOptions& pyramid,
                                   const CascadeEngines& engines, const std::stop_token& stop) const {
  return measureFirstImages(images_.size(), cascade, pyramid, engines, stop);
}

double HeldOutSet::recallOf(const FlatCascade& cascade, const CascadeEngines& engines,
                            const std::stop_token& stop) const {
  const size_t count = images_.size() - (backgrounds_ ? backgrounds_->count() : 0);
  return measureFirstImages(count, cascade, {}, engines, stop).figures().recall;
}

HeldOutResults HeldOutSet::measureFirstImages(size_t count, const FlatCascade& cascade,
                                              const PyramidOptions& pyramid, const CascadeEngines& engines,
                                              const std::stop_token& stop) const {
  const std::unique_ptr<WindowDetector> detector = engines.makeDetector(cascade);
  HeldOutResults results{std::vector<ImageResult>(count), pictureCount_, leastOverlap_};
  tbb::parallel_for(size_t{0}, count, [&](size_t i) {
    throwIfStopped(stop);
    const Image image = images_[i].load();
    const auto shrunk = [scale = images_[i].scale](Size size) {
      return Size{cvRound(scale * size.width), cvRound(scale * size.height)};
    };
    const DetectionPlan plan =
        detectionPlan(image.view.size, cascade.view().window,
                      {pyramid.scaleFactor, shrunk(pyramid.minSize), shrunk(pyramid.maxSize)});
    results.images[i] = resultOf(images_[i], detector->detect(image.view, plan, Detail::hits).hits, plan);
  });
  return results;
}

}  // namespace cascade
