#include "trainer/validation/outcomes.hpp"

namespace cascade {
namespace {

/// An image's detections, matched to its objects.
struct MatchedImage {
  MatchedImage(const ImageResult& result, const Cutoff& reported, double least)
      : image(result),
        cutoff(reported),
        leastOverlap(least),
        matches(matchDetections(result.detections, result.truth, least)),
        finders(result.truth.objects.size()) {
    for (size_t i = 0; i < matches.size(); ++i) {
      if (matches[i] >= 0) finders[matches[i]] = &image.detections[i];
    }
  }

  bool isFound(size_t object) const { return finders[object] != nullptr && cutoff.keeps(*finders[object]); }

  /// Whether a reported box that is no object's match has half the overlap that it needs.
  bool isNearlyMatched(size_t object) const {
    for (size_t i = 0; i < matches.size() && cutoff.keeps(image.detections[i]); ++i) {
      const WindowGroup& found = image.detections[i];
      if (matches[i] == matchesNothing && found.label == image.truth.classOf(object) &&
          overlap(found.box, image.truth.objects[object]) >= leastOverlap / 2)
        return true;
    }
    return false;
  }

  const ImageResult& image;
  const Cutoff& cutoff;
  double leastOverlap;
  std::vector<int> matches;
  std::vector<const WindowGroup*> finders;  ///< for each object, its match at the laxest setting
};

Outcome groupedOutcome(const MatchedImage& matched, size_t object, ObjectWindows windows, int stageCount) {
  if (matched.isFound(object)) return Outcome::found;
  if (matched.isNearlyMatched(object)) return Outcome::poorBox;
  if (matched.finders[object] != nullptr) return Outcome::tooFewWindows;
  if (windows.deepest < 0) return windows.deepest == flatWindow ? Outcome::flat : Outcome::noWindow;
  if (windows.deepest < stageCount) return Outcome::rejected;
  return windows.passing <= matched.cutoff.minNeighbours ? Outcome::tooFewWindows : Outcome::poorBox;
}

/// Follows a missed object back through a whole detector, to the last step that still had it.
class LossFinder {
 public:
  LossFinder(const MatchedImage& matched, const DetectionSteps& steps, const Contender& contender,
             size_t object)
      : matched_(matched),
        steps_(steps),
        contender_(contender),
        object_(object),
        box_(matched.image.truth.objects[object]),
        reach_(contender.refines() ? std::min(matched.leastOverlap, correctable) : matched.leastOverlap) {}

  Outcome outcome(Size image) const {
    if (const std::optional<Outcome> lost = amongDetections()) return *lost;
    if (contender_.kind == DetectorKind::results) return Outcome::noBox;
    if (const std::optional<Outcome> lost = atFirstLook()) return *lost;
    const auto best =
        std::ranges::find_if(steps_.passed, [&](const WindowGroup& window) { return touches(window); });
    if (best == steps_.passed.end()) return hasWindow(image) ? Outcome::rejected : Outcome::noWindow;
    return contender_.refines() ? Outcome::notChosen : whatHides(*best).value_or(Outcome::notChosen);
  }

 private:
  /// From this overlap on, the refiner can move a window onto its object.
  static constexpr double correctable = 0.4;

  bool isSure(const WindowGroup& found) const { return contender_.cutoff.keeps(found); }
  bool fits(const WindowGroup& found) const { return overlap(found.box, box_) >= matched_.leastOverlap; }

  bool isOnAnother(Rect box) const {
    return std::ranges::any_of(matched_.image.truth.objects, [&, own = overlap(box, box_)](Rect other) {
      return overlap(box, other) > own;
    });
  }

  bool touches(const WindowGroup& window) const {
    return fits(window) || (overlap(window.box, box_) >= reach_ && !isOnAnother(window.box));
  }

  std::optional<Outcome> amongDetections() const {
    bool hasUnsure = matched_.finders[object_] != nullptr;
    for (const WindowGroup& found : steps_.detections) {
      if (!fits(found) || found.label == matched_.image.truth.classOf(object_) || isOnAnother(found.box))
        continue;
      if (isSure(found)) return Outcome::wrongLabel;
      hasUnsure = true;
    }
    if (matched_.isNearlyMatched(object_)) return Outcome::poorBox;
    return hasUnsure ? std::optional(Outcome::lowScore) : std::nullopt;
  }

  /// A box that is gone yielded to one on another object, or to one that fits this object worse.
  std::optional<Outcome> whatHides(const WindowGroup& hidden) const {
    if (!isSure(hidden)) return std::nullopt;
    for (const WindowGroup& found : steps_.detections) {
      if (isSure(found) && overlap(found.box, hidden.box) > contender_.search.boxOverlap)
        return isOnAnother(found.box) || fits(found) ? Outcome::suppressed : Outcome::poorBox;
    }
    return std::nullopt;
  }

  std::optional<Outcome> atFirstLook() const {
    bool wasSeen = false;
    bool wasFitted = false;
    bool wasMoved = false;
    for (size_t i = 0; i < steps_.corrected.size(); ++i) {
      const WindowGroup& corrected = steps_.corrected[i];
      if (!fits(corrected) && !touches(steps_.chosen[i])) continue;
      if (const std::optional<Outcome> lost = fits(corrected) ? whatHides(corrected) : std::nullopt)
        return lost;
      wasSeen = true;
      wasFitted |= fits(corrected);
      wasMoved |= !fits(corrected) && isSure(corrected);
    }
    if (!wasSeen) return std::nullopt;
    return wasMoved && !wasFitted ? Outcome::poorBox : Outcome::lowScore;
  }

  bool hasWindow(Size image) const {
    const WholeDetector& whole = *contender_.model->whole;
    const DetectionPlan plan =
        detectionPlan(image, whole.proposals.params.features.window, contender_.search.pyramid);
    return std::ranges::any_of(plan.levels, [&](const DetectionLevel& level) {
      const Rect window{box_.x, box_.y, cvRound(level.box.width / whole.margin),
                        cvRound(level.box.height / whole.margin)};
      return overlap(window, box_) >= reach_;
    });
  }

  const MatchedImage& matched_;
  const DetectionSteps& steps_;
  const Contender& contender_;
  size_t object_;
  Rect box_;
  double reach_;  ///< the overlap from which a window can lead to the object
};

}  // namespace

std::string describeOutcome(Outcome outcome, DetectorKind kind) {
  switch (outcome) {
    case Outcome::noWindow: return "no window of its size and shape";
    case Outcome::flat: return "too little contrast";
    case Outcome::rejected:
      return kind == DetectorKind::whole ? "rejected by the cascade of proposals" : "rejected by a stage";
    case Outcome::tooFewWindows: return "too few neighbours";
    case Outcome::notChosen: return "not among the chosen windows";
    case Outcome::noBox: return "no box on it";
    case Outcome::lowScore: return "too low a score";
    case Outcome::poorBox: return "the box does not fit";
    case Outcome::wrongLabel: return "the wrong label";
    case Outcome::suppressed: return "suppressed by a neighbour's box";
    case Outcome::found: break;
  }
  return "found";
}

std::vector<ObjectResult> groupedOutcomes(const ImageResult& image, std::span<const ObjectWindows> windows,
                                          int stageCount, const Cutoff& cutoff, double leastOverlap) {
  const MatchedImage matched(image, cutoff, leastOverlap);
  std::vector<ObjectResult> objects(windows.size());
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i] = {image.truth.objects[i].height, groupedOutcome(matched, i, windows[i], stageCount),
                  windows[i].deepest};
  return objects;
}

std::vector<ObjectResult> scoredOutcomes(const ImageResult& image, const DetectionSteps& steps,
                                         const Contender& contender, Size size, double leastOverlap) {
  const MatchedImage matched(image, contender.cutoff, leastOverlap);
  std::vector<ObjectResult> objects(image.truth.objects.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    objects[i].height = image.truth.objects[i].height;
    if (!matched.isFound(i)) objects[i].outcome = LossFinder(matched, steps, contender, i).outcome(size);
  }
  return objects;
}

}  // namespace cascade
