#include "trainer/validation/measurements.hpp"

#include "features/base/errors.hpp"
#include "features/base/opencv_view.hpp"
#include "trainer/refiner/scored_boxes.hpp"

namespace cascade {
namespace {

void countLength(int length, std::span<const WindowGroup> detections, const Truth& truth, double leastOverlap,
                 Measurements& measured) {
  const std::vector<int> matches = matchDetections(detections, truth, leastOverlap);
  auto& counts = measured.lengths[length];
  for (size_t i = 0; i < detections.size(); ++i) {
    ScoreCount& count = counts[detections[i].windows];
    count.score = detections[i].windows;
    count.add(countMatches({&matches[i], 1}));
  }
}

void countShorterLengths(const MeasureRequest& request, const DepthMap& depths, Size image,
                         const Truth& truth, Measurements& measured) {
  const int stageCount = request.contender.model->cascade->view().stageCount;
  int& shortest = measured.shortestLength = request.shortestLength;
  while (shortest < stageCount && measured.survivors[shortest] > mostGroupedWindows) ++shortest;
  if (shortest == stageCount) return;
  std::vector<WindowGroup> windows = depths.windowsPassing(shortest);
  for (int length = shortest; length < stageCount; ++length) {
    std::erase_if(windows,
                  [&](const WindowGroup& window) { return window.margin < static_cast<float>(length); });
    countLength(length, groupWindows(windows, 1, image), truth, request.leastOverlap, measured);
  }
}

/// Also notes how deep its windows get.
void measureCascade(const MeasureRequest& request, ImageView image, const Truth& truth,
                    Measurements& measured) {
  const double leastOverlap = request.leastOverlap;
  const CascadeView cascade = request.contender.model->cascade->view();
  const DetectionPlan plan = detectionPlan(image.size, cascade.window, request.contender.settings.pyramid);
  WindowResults results = request.detector->windows->detect(image, plan, Detail::depths);
  const DepthMap depths(plan, results.depths, cascade.stageCount);
  measured.images.push_back({truth, groupWindows(windowsOf(std::move(results.hits), plan), 1, image.size)});
  measured.windowCount = plan.windowCount;
  measured.survivors = depths.survivorCounts();
  if (!std::ranges::all_of(std::span(cascade.stages, cascade.stageCount), &FlatStage::stumpsOnly))
    measured.walks = depths.sampleWalks(cascade, image);
  countShorterLengths(request, depths, image.size, truth, measured);
  countLength(cascade.stageCount, measured.images.front().detections, truth, leastOverlap, measured);
  std::vector<ObjectWindows> windows(truth.objects.size());
  std::ranges::transform(truth.objects, windows.begin(),
                         [&](Rect box) { return depths.windowsOn(box, leastOverlap); });
  measured.objects = groupedOutcomes(measured.images.front(), windows, cascade.stageCount,
                                     request.contender.cutoff, leastOverlap);
}

void measureHog(const MeasureRequest& request, const cv::Mat& image, const Truth& truth,
                Measurements& measured) {
  measured.images.push_back({truth, request.contender.detectAll(*request.detector, image)});
  std::ranges::stable_sort(measured.images.front().detections, std::greater(), &WindowGroup::windows);
  // HOG counts as one stage, which rejects whatever it does not find.
  const std::vector<ObjectWindows> windows(truth.objects.size(), {.deepest = 0});
  measured.objects =
      groupedOutcomes(measured.images.front(), windows, 1, request.contender.cutoff, request.leastOverlap);
}

/// What the detector would give if it stopped after the refiner's first look.
std::vector<WindowGroup> afterFirstLook(const std::vector<WindowGroup>& corrected, double mostOverlap) {
  std::vector<ScoredBox> boxes;
  for (const WindowGroup& found : corrected) {
    if (found.score() >= leastScore) boxes.push_back({asCvRect(found.box), found.score(), found.label});
  }
  std::vector<WindowGroup> kept;
  for (const auto& [box, score, label, logits] : suppressed(std::move(boxes), mostOverlap))
    kept.push_back({.box = asRect(box), .ownScore = score, .label = label});
  return kept;
}

void measureSteps(const MeasureRequest& request, DetectionSteps steps, Size size, const Truth& truth,
                  Measurements& measured) {
  measured.images.push_back({truth, request.contender.scored(steps.detections)});
  steps.detections = request.contender.inClasses(std::move(steps.detections));
  measured.objects =
      scoredOutcomes(measured.images.front(), steps, request.contender, size, request.leastOverlap);
}

void measureWhole(const MeasureRequest& request, const cv::Mat& image, const Truth& truth,
                  Measurements& measured) {
  const Contender& contender = request.contender;
  const auto addPart = [&](Part part, std::vector<WindowGroup> detections) {
    for (WindowGroup& found : detections) found.label = 0;
    measured.parts[part].push_back({truth.asOneClass(), std::move(detections)});
  };
  SearchSettings laxest = contender.search;
  laxest.minScore = 0;
  DetectionSteps steps = request.detector->whole->trace(image, laxest);
  std::vector<WindowGroup> windows = request.detector->whole->scoredWindows(image, laxest);
  addPart(Part::scoredWindows, windows);
  if (contender.refines()) {
    addPart(Part::firstLook, contender.scored(afterFirstLook(steps.corrected, laxest.boxOverlap)));
    addPart(Part::whole, contender.scored(steps.detections));
  } else {
    steps = {std::move(steps.passed), {}, {}, std::move(windows)};
  }
  measured.passedWindows = steps.passed.size();
  measured.chosenWindows = steps.chosen.size();
  measureSteps(request, std::move(steps), asSize(image.size()), truth, measured);
}

/// Rounded and clipped as true boxes are, but never to nothing.
Rect listedInPixels(const cv::Rect2d& box, cv::Size image) {
  const auto edge = [](double at, int least, int most) {
    return cvRound(std::clamp<double>(at, least, most));
  };
  const int left = edge(box.x, 0, image.width - 1);
  const int top = edge(box.y, 0, image.height - 1);
  return {left, top, edge(box.br().x, left + 1, image.width) - left,
          edge(box.br().y, top + 1, image.height) - top};
}

void measureListed(const MeasureRequest& request, const Picture& picture, const Truth& truth,
                   Measurements& measured) {
  const Contender& contender = request.contender;
  const cv::Size size = picture.grey.size();
  CocoImage& exact = measured.listed.emplace_back(CocoImage{truth.exact, {}, truth.imageId});
  DetectionSteps steps;
  const auto& all = contender.results->pictures;
  if (const auto found = all.find({picture.entry, picture.frame}); found != all.end()) {
    const auto& [origin, boxes, stated] = found->second;
    if (stated.area() > 0 && stated != asSize(size)) {
      throw Error("{}: these results are for a picture of {}x{}, but the truth's has {}x{}", origin,
                  stated.width, stated.height, size.width, size.height);
    }
    for (const auto& [given, relative, score, label] : boxes) {
      const cv::Rect2d box = exactPixels(given, relative, size);
      exact.detections.push_back({box, contender.classOf(label), score});
      steps.detections.push_back({.box = listedInPixels(box, size), .ownScore = score, .label = label});
    }
  }
  std::ranges::stable_sort(steps.detections, std::greater(), &WindowGroup::score);
  measureSteps(request, std::move(steps), asSize(size), truth, measured);
}

}  // namespace

void Measurements::add(Measurements later) {
  std::ranges::move(later.images, std::back_inserter(images));
  objects.insert(objects.end(), later.objects.begin(), later.objects.end());
  std::ranges::move(later.listed, std::back_inserter(listed));
  for (auto& [part, results] : later.parts) std::ranges::move(results, std::back_inserter(parts[part]));
  passedWindows += later.passedWindows;
  chosenWindows += later.chosenWindows;
  windowCount += later.windowCount;
  survivors.resize(later.survivors.size());
  std::ranges::transform(survivors, later.survivors, survivors.begin(), std::plus());
  walks = {walks.trees + later.walks.trees, walks.features + later.walks.features};
  for (const auto& [length, counts] : later.lengths) {
    auto& totals = lengths[length];
    for (const auto& [windows, count] : counts) {
      ScoreCount& total = totals[windows];
      total = {count.score, total.hits + count.hits, total.falsePositives + count.falsePositives};
    }
  }
  shortestLength = std::max(shortestLength, later.shortestLength);
  lengths.erase(lengths.begin(), lengths.lower_bound(shortestLength));
  misses.add(later.misses);
  for (const auto& [outcome, gallery] : later.missesByOutcome) missesByOutcome[outcome].add(gallery);
  falsePositives.add(later.falsePositives);
  meanFound.add(later.meanFound);
  meanObject.add(later.meanObject);
}

Measurements measurePicture(const MeasureRequest& request, const Picture& picture, const std::string& name,
                            const Truth& truth) {
  Measurements measured;
  switch (request.contender.kind) {
    case DetectorKind::cascade: measureCascade(request, asView(picture.grey), truth, measured); break;
    case DetectorKind::hog: measureHog(request, picture.pixels, truth, measured); break;
    case DetectorKind::whole: measureWhole(request, picture.pixels, truth, measured); break;
    case DetectorKind::results: measureListed(request, picture, truth, measured); break;
  }
  if (request.withPictures) addExamples(request, picture, name, measured);
  return measured;
}

}  // namespace cascade
