// The boxes and mean images that the HTML report shows of a picture.

#include "trainer/validation/measurements.hpp"

namespace cascade {
namespace {

std::string describeFalsePositive(const WindowGroup& found, const Truth& truth, const Cutoff& cutoff) {
  std::string text =
      cutoff.minScore ? fmt::format("score {:.2f}", found.score()) : fmt::format("{} windows", found.windows);
  double most = 0;
  for (const Rect object : truth.objects) most = std::max(most, overlap(found.box, object));
  // Rounded down, so that a near miss does not read as enough.
  if (most >= 0.1) text += fmt::format(", overlap {:.2f}", std::floor(100 * most) / 100);
  return text;
}

}  // namespace

void addExamples(const MeasureRequest& request, const Picture& picture, const std::string& name,
                 Measurements& measured) {
  const Contender& contender = request.contender;
  const bool isCascade = contender.kind == DetectorKind::cascade;
  const auto& [truth, detections] = measured.images.front();
  const auto labelled = [&](int label, const std::string& caption) {
    return request.classes.size() < 2 ? caption : fmt::format("{}: {}", request.classes[label], caption);
  };
  const std::vector<int> matches = matchDetections(detections, truth, request.leastOverlap);
  std::vector<GalleryItem> wrong;
  for (size_t i = 0; i < detections.size() && contender.cutoff.keeps(detections[i]); ++i) {
    const WindowGroup& found = detections[i];
    if (matches[i] >= 0 && isCascade)
      measured.meanFound.add(picture.grey, found.box, contender.model->window);
    if (matches[i] == matchesNothing)
      wrong.push_back({found.score(), name,
                       labelled(found.label, describeFalsePositive(found, truth, contender.cutoff)),
                       found.box});
  }
  measured.falsePositives = Gallery(std::move(wrong), picture.pixels);

  std::vector<GalleryItem> missed;
  std::map<Outcome, std::vector<GalleryItem>> byOutcome;
  for (size_t i = 0; i < truth.objects.size(); ++i) {
    if (isCascade) measured.meanObject.add(picture.grey, truth.objects[i], contender.model->window);
    const auto [height, outcome, depth] = measured.objects[i];
    if (outcome == Outcome::found) continue;
    const bool isSorted = contender.kind == DetectorKind::whole;
    std::string caption = describeOutcome(outcome, contender.kind);
    if (isCascade && outcome == Outcome::rejected) caption = fmt::format("lost at stage {}", depth);
    if (isSorted) caption = fmt::format("{}x{}", truth.objects[i].width, height);
    // The largest are the clearest to look at, and the least excusable.
    (isSorted ? byOutcome[outcome] : missed)
        .push_back(
            {static_cast<double>(height), name, labelled(truth.classOf(i), caption), truth.objects[i]});
  }
  measured.misses = Gallery(std::move(missed), picture.pixels);
  for (auto& [outcome, items] : byOutcome)
    measured.missesByOutcome[outcome] = Gallery(std::move(items), picture.pixels);
}

}  // namespace cascade
