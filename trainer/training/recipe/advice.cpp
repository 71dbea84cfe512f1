#include "trainer/training/recipe/diagnosis.hpp"

#include <map>

namespace cascade {
namespace {

/// A detection that overlaps an object by this much has found it, though its box is off.
constexpr double roughOverlap = 0.25;

double shareOfObjects(const Evidence& evidence, const std::function<bool(cv::Size)>& holds) {
  const auto count = std::ranges::count_if(evidence.objects, holds, &ObjectPatch::labelled);
  return static_cast<double>(count) / static_cast<double>(evidence.objects.size());
}

/// The false alarms that are as strong as the typical object: they mostly are objects, without a label.
size_t strongFalseAlarms(const Curve& curve) {
  const size_t hits = curve.points().empty() ? 0 : curve.points().back().hits;
  const auto middle =
      std::ranges::find_if(curve.points(), [&](const CurvePoint& point) { return 2 * point.hits >= hits; });
  return hits == 0 ? 0 : middle->falsePositives;
}

/// Each remedy by the share of the average precision that its cause loses.
using Remedies = std::multimap<double, Advice, std::greater<>>;

Advice moreObjects(const Evidence& evidence, const std::string& because) {
  return {Remedy::moreObjects,
          fmt::format("more objects than these {}, from other scenes: {}", evidence.objects.size(), because)};
}

Advice againstFalseAlarms(const Evidence& evidence, const std::string& because) {
  if (evidence.hitRateIsFixed) {
    return {
        Remedy::lowerHitRate,
        fmt::format(
            "leaving the hit rates to the recipe, so that a few odd objects do not set every threshold: {}",
            because)};
  }
  if (evidence.reason == StopReason::budgetSpent)
    return {Remedy::largerBudget,
            fmt::format("a larger `max_features_per_window`, for more stages: {}", because)};
  return {Remedy::moreBackgrounds,
          fmt::format("more backgrounds, {}: {}",
                      evidence.arePartlyLabelled ? "such as the labelled pictures. Name them under "
                                                   "`negatives` too, if all their objects have boxes"
                                                 : "from where the model will be used",
                      because)};
}

void addRemediesFor(const HeldOutResults& results, const Evidence& evidence, Remedies& remedies) {
  HeldOutResults loosely = results;
  loosely.leastOverlap = roughOverlap;
  const Curve loose = loosely.curve();
  const double found = loose.mostRecall();
  remedies.emplace(1 - found,
                   moreObjects(evidence, fmt::format("{:.0f}% of the held-out ones are missed at any setting",
                                                     100 * (1 - found))));
  if (found < uselessBelow) {
    remedies.emplace(2, Advice{Remedy::unevenBoxes,
                               "boxes that show one kind of object, from one side and framed alike: "
                               "train-cascade --check draws them side by side"});
  }
  if (!evidence.ofRealPictures) {
    const double loss = found - loose.meanRecall();
    remedies.emplace(
        loss, againstFalseAlarms(evidence,
                                 fmt::format("keeping false alarms rare costs {:.2f} of the recall", loss)));
    return;
  }
  const double misplaced = loose.averagePrecision() - results.curve().averagePrecision();
  remedies.emplace(
      misplaced,
      Advice{Remedy::unevenBoxes,
             fmt::format("boxes that line up, in one shape and with the same margin: detections that find an "
                         "object but miss its box cost {:.2f} of the average precision",
                         misplaced)});
  const double drowned = found - loose.averagePrecision();
  const size_t strong = strongFalseAlarms(loose);
  if (strong >= 3 && 20 * strong >= evidence.heldOutObjects) {
    remedies.emplace(
        drowned,
        Advice{
            Remedy::missingLabels,
            fmt::format(
                "labels that may be missing: {} held-out false alarms are as strong as a typical object. {}",
                strong,
                evidence.arePartlyLabelled ? "Until all objects have boxes, the precision is too low"
                                           : "Look at strongest-negatives.png")});
  } else {
    remedies.emplace(
        drowned, againstFalseAlarms(
                     evidence, fmt::format("false alarms cost {:.2f} of the average precision", drowned)));
  }
}

}  // namespace

std::vector<Advice> adviceFor(const Evidence& evidence, bool firesEverywhere) {
  Remedies remedies;
  if (evidence.results) {
    addRemediesFor(*evidence.results, evidence, remedies);
  } else if (evidence.triedToHoldOut) {
    remedies.emplace(0.5, moreObjects(evidence, "with enough to hold some out, the model can be measured"));
  }
  if (firesEverywhere) remedies.emplace(3, againstFalseAlarms(evidence, "too many background windows pass"));
  if (evidence.areInPictures) {
    const double tiny = shareOfObjects(
        evidence, [&](cv::Size box) { return std::cmp_less(2 * box.area(), evidence.window.area()); });
    if (tiny > 0)
      remedies.emplace(tiny, Advice{Remedy::largerObjects,
                                    fmt::format("larger pictures, or a smaller `width` and `height`: {:.0f}% "
                                                "of the objects are too small for a window of {}x{}",
                                                100 * tiny, evidence.window.width, evidence.window.height)});
  }
  // The first, and a second if it matters.
  constexpr double matters = 0.03;
  std::vector<Advice> advice;
  for (const auto& [loss, remedy] : remedies) {
    if (advice.empty() || (advice.size() < 2 && loss >= matters)) advice.push_back(remedy);
  }
  return advice;
}

}  // namespace cascade
