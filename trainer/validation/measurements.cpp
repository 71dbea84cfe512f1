#include "trainer/validation/measurements.hpp"

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

/// The most that a reported box, which is no object's match, overlaps the object.
double nearestFalsePositive(Rect object, std::span<const WindowGroup> detections,
                            std::span<const int> matches, int minNeighbours) {
  double most = 0;
  for (size_t i = 0; i < detections.size() && detections[i].windows > minNeighbours; ++i) {
    if (matches[i] == matchesNothing) most = std::max(most, overlap(detections[i].box, object));
  }
  return most;
}

Outcome outcomeOf(ObjectWindows windows, int stageCount, int groupSize, bool nearlyMatched,
                  int minNeighbours) {
  if (groupSize > minNeighbours) return Outcome::found;
  if (nearlyMatched) return Outcome::poorBox;
  if (groupSize > 0) return Outcome::tooFewWindows;
  if (windows.deepest < 0) return windows.deepest == flatWindow ? Outcome::flat : Outcome::noWindow;
  if (windows.deepest < stageCount) return Outcome::rejected;
  return windows.passing <= minNeighbours ? Outcome::tooFewWindows : Outcome::poorBox;
}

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
  const int stageCount = request.model.cascade->view().stageCount;
  int& shortest = measured.shortestLength = request.shortestLength;
  while (shortest < stageCount && measured.survivors[shortest] > mostGroupedWindows) ++shortest;
  if (shortest == stageCount) return;
  std::vector<WindowGroup> windows = depths.windowsPassing(shortest);
  for (int length = shortest; length < stageCount; ++length) {
    std::erase_if(windows,
                  [&](const WindowGroup& window) { return window.margin < static_cast<float>(length); });
    countLength(length, groupWindows(windows, 1, image), truth, request.options.leastOverlap, measured);
  }
}

/// Runs a cascade, and notes how deep its windows get. Returns those on each object.
std::vector<ObjectWindows> measureStages(const MeasureRequest& request, ImageView image, const Truth& truth,
                                         Measurements& measured) {
  const double leastOverlap = request.options.leastOverlap;
  const CascadeView cascade = request.model.cascade->view();
  const DetectionPlan plan = detectionPlan(image.size, cascade.window, request.options.pyramid);
  WindowResults results = request.detector.windows->detect(image, plan, Detail::depths);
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
  return windows;
}

std::string describeFalsePositive(const WindowGroup& found, const Truth& truth) {
  double most = 0;
  for (const Rect object : truth.objects) most = std::max(most, overlap(found.box, object));
  if (most < 0.1) return fmt::format("{} windows", found.windows);
  // Rounded down, so that a near miss does not read as enough.
  return fmt::format("{} windows, overlap {:.2f}", found.windows, std::floor(100 * most) / 100);
}

void addPictures(const MeasureRequest& request, const Picture& picture, const std::string& name,
                 std::span<const int> matches, Measurements& measured) {
  const auto& [truth, detections] = measured.images.front();
  std::vector<GalleryItem> wrong;
  for (size_t i = 0; i < detections.size() && detections[i].windows > request.options.minNeighbours; ++i) {
    const WindowGroup& found = detections[i];
    if (matches[i] >= 0) measured.meanFound.add(picture.grey, found.box, request.model.window);
    if (matches[i] == matchesNothing)
      wrong.push_back({found.score(), name, describeFalsePositive(found, truth), found.box});
  }
  std::vector<GalleryItem> missed;
  for (size_t i = 0; i < truth.objects.size(); ++i) {
    measured.meanObject.add(picture.grey, truth.objects[i], request.model.window);
    const auto [height, outcome, depth] = measured.objects[i];
    if (outcome == Outcome::found) continue;
    // The largest are the clearest to look at, and the least excusable.
    missed.push_back({static_cast<double>(height), name,
                      outcome == Outcome::rejected && request.model.cascade
                          ? fmt::format("lost at stage {}", depth)
                          : describeOutcome(outcome),
                      truth.objects[i]});
  }
  measured.falsePositives = Gallery(std::move(wrong), picture.pixels);
  measured.misses = Gallery(std::move(missed), picture.pixels);
}

}  // namespace

std::string describeOutcome(Outcome outcome) {
  switch (outcome) {
    case Outcome::noWindow: return "no window of its size and shape";
    case Outcome::flat: return "too little contrast";
    case Outcome::rejected: return "rejected by a stage";
    case Outcome::tooFewWindows: return "too few neighbours";
    case Outcome::poorBox: return "the box does not fit";
    case Outcome::found: break;
  }
  return "found";
}

void Measurements::add(Measurements later) {
  std::ranges::move(later.images, std::back_inserter(images));
  objects.insert(objects.end(), later.objects.begin(), later.objects.end());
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
  falsePositives.add(later.falsePositives);
  meanFound.add(later.meanFound);
  meanObject.add(later.meanObject);
}

Measurements measurePicture(const MeasureRequest& request, const Picture& picture, const std::string& name,
                            const Truth& truth) {
  const ValidationSettings& options = request.options;
  Measurements measured;
  // HOG counts as one stage, which rejects whatever it does not find.
  std::vector<ObjectWindows> objectWindows(truth.objects.size(), {.deepest = 0});
  const int stageCount = request.model.cascade ? request.model.cascade->view().stageCount : 1;
  if (request.model.cascade) {
    objectWindows = measureStages(request, asView(picture.grey), truth, measured);
  } else {
    measured.images.push_back(
        {truth, request.detector.detect(picture.pixels, {options.pyramid, 1, options.hog})});
    std::ranges::stable_sort(measured.images.front().detections, std::greater(), &WindowGroup::windows);
  }
  const std::vector<WindowGroup>& detections = measured.images.front().detections;
  const std::vector<int> matches = matchDetections(detections, truth, options.leastOverlap);
  std::vector<int> groupSizes(truth.objects.size());
  for (size_t i = 0; i < detections.size(); ++i) {
    if (matches[i] >= 0) groupSizes[matches[i]] = detections[i].windows;
  }
  for (size_t i = 0; i < truth.objects.size(); ++i) {
    const ObjectWindows windows = objectWindows[i];
    const bool nearlyMatched = nearestFalsePositive(truth.objects[i], detections, matches,
                                                    options.minNeighbours) >= options.leastOverlap / 2;
    measured.objects.push_back(
        {truth.objects[i].height,
         outcomeOf(windows, stageCount, groupSizes[i], nearlyMatched, options.minNeighbours),
         windows.deepest});
  }
  if (request.withPictures) addPictures(request, picture, name, matches, measured);
  return measured;
}

}  // namespace cascade
