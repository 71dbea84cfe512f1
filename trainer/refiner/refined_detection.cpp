#include "trainer/refiner/refined_detection.hpp"

#include <tbb/concurrent_queue.h>

#include "features/base/opencv_view.hpp"
#include "trainer/refiner/refinement.hpp"

namespace cascade {

/// What one picture at a time is refined with.
struct RefinerWorker {
  RefinerWorker(const NetworkEngineMaker& make, const Network& network)
      : engine(make()), runner(*engine, network) {}

  std::unique_ptr<NetworkEngine> engine;
  NetworkRunner runner;
  PictureAtlas atlas{*engine};
};

namespace {

/// Halves and uploads a picture only as far as its crops ask.
PictureLevels levelsOnDemand(const cv::Mat& image, PictureAtlas& atlas) {
  atlas.clear();
  return
      [&atlas, halves = std::vector{image}, placed = std::map<int, PlacedPicture>()](int halvings) mutable {
        while (std::ssize(halves) <= halvings) halves.push_back(halved(halves.back()));
        PlacedPicture& level = placed[halvings];
        if (level.pixels == nullptr) level = atlas.place(halves[halvings]);
        return level;
      };
}

/// In whole pixels of the picture, and at least one.
std::vector<WindowGroup> inPixels(std::span<const ScoredBox> boxes, cv::Size picture) {
  const auto nearest = [](double at, int least, int most) {
    return std::clamp(cvFloor(at + 0.5), least, most);
  };
  std::vector<WindowGroup> groups;
  groups.reserve(boxes.size());
  for (const auto& [box, score, label, logits] : boxes) {
    const int left = nearest(box.x, 0, picture.width - 1);
    const int top = nearest(box.y, 0, picture.height - 1);
    const int right = nearest(box.br().x, left + 1, picture.width);
    const int bottom = nearest(box.br().y, top + 1, picture.height);
    groups.push_back({.box = {left, top, right - left, bottom - top}, .ownScore = score, .label = label});
  }
  return groups;
}

/// The same for windows, whose sums it squeezes between 0 and 1.
std::vector<WindowGroup> windowsInPixels(std::span<const ScoredBox> windows, cv::Size picture) {
  std::vector<WindowGroup> groups = inPixels(windows, picture);
  for (size_t i = 0; i < groups.size(); ++i)
    groups[i].ownScore = 0.5 + 0.5 * windows[i].score / (4 + std::abs(windows[i].score));
  return groups;
}

}  // namespace

SearchSettings searchWith(const WholeDetector& detector, const DetectOptions& options) {
  SearchSettings search = detector.search;
  PyramidOptions& pyramid = search.pyramid;
  const auto windowAround = [&](cv::Size box) {
    return Size{cvRound(std::min(1e9, box.width * detector.margin)),
                cvRound(std::min(1e9, box.height * detector.margin))};
  };
  pyramid.scaleFactor = options.scaleFactor.value_or(pyramid.scaleFactor);
  if (options.minSize != cv::Size()) pyramid.minSize = windowAround(options.minSize);
  if (!options.maxSize.empty()) pyramid.maxSize = windowAround(options.maxSize);
  // A limit that is given wins over a stored one that leaves it no room.
  if (pyramid.maxSize.area() > 0 && !pyramid.maxSize.holds(pyramid.minSize))
    (options.maxSize.empty() ? pyramid.maxSize : pyramid.minSize) = {};
  search.windows = options.windows.value_or(search.windows);
  search.boxOverlap = options.overlap.value_or(search.boxOverlap);
  search.minScore = options.minScore.value_or(search.minScore);
  return search;
}

struct RefinedDetector::State {
  RankedWindows rank(const cv::Mat& image, const SearchSettings& search) const {
    return {*model, *proposals, asView(withChannels(image, 1)), search.pyramid};
  }

  std::vector<WindowGroup> refine(const cv::Mat& image, const RankedWindows& ranked,
                                  const SearchSettings& search, Refinement::FirstLook& first) {
    std::vector<ScoredBox> found;
    withNetworks([&](const NetworkEngineMaker& make) {
      std::unique_ptr<RefinerWorker> worker;
      if (!idle.try_pop(worker)) worker = std::make_unique<RefinerWorker>(make, model->refiner);
      const Refinement refinement{
          *model, worker->runner, image.size(),
          levelsOnDemand(withChannels(image, model->refiner.channels()), worker->atlas)};
      first = refinement.firstLook({ranked, search.windowOverlap}, search);
      found = refinement.secondLook(first.candidates, search);
      idle.push(std::move(worker));
    });
    return inPixels(found, image.size());
  }

  std::shared_ptr<const WholeDetector> model;
  std::unique_ptr<WindowDetector> proposals;
  NetworkHost withNetworks;
  tbb::concurrent_queue<std::unique_ptr<RefinerWorker>> idle = {};
};

RefinedDetector::RefinedDetector(std::shared_ptr<const WholeDetector> model,
                                 const DetectorMaker& makeDetector, NetworkHost withNetworks)
    : state_(new State{std::move(model), nullptr, std::move(withNetworks)}) {
  state_->proposals = makeDetector(FlatCascade(state_->model->proposals));
}

RefinedDetector::~RefinedDetector() = default;

std::vector<WindowGroup> RefinedDetector::detect(const cv::Mat& image, const SearchSettings& search) {
  Refinement::FirstLook first;
  return state_->refine(image, state_->rank(image, search), search, first);
}

DetectionSteps RefinedDetector::trace(const cv::Mat& image, const SearchSettings& search) {
  const RankedWindows ranked = state_->rank(image, search);
  Refinement::FirstLook first;
  std::vector<WindowGroup> detections = state_->refine(image, ranked, search, first);
  std::vector<ScoredBox> passed(ranked.size());
  for (size_t i = 0; i < passed.size(); ++i) passed[i] = ranked[i];
  return {windowsInPixels(passed, image.size()), windowsInPixels(first.chosen, image.size()),
          inPixels(first.corrected, image.size()), std::move(detections)};
}

std::vector<WindowGroup> RefinedDetector::scoredWindows(const cv::Mat& image, const SearchSettings& search) {
  const RankedWindows ranked = state_->rank(image, search);
  std::vector<WindowGroup> windows =
      windowsInPixels(Suppression(ranked, search.boxOverlap).take(search.windows), image.size());
  std::erase_if(windows, [&](const WindowGroup& window) { return window.score() < search.minScore; });
  return windows;
}

}  // namespace cascade
