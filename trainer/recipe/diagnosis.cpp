#include "trainer/recipe/diagnosis.hpp"

#include <fmt/format.h>

#include <map>

namespace cascade {
namespace {

/// A detection that overlaps an object by this much has found it, though its box is off.
constexpr double looseOverlap = 0.25;
/// A recall or an F1 below this is of no use.
constexpr double useless = 0.15;

double shareOfObjects(const Evidence& evidence, const std::function<bool(cv::Size)>& holds) {
  const auto count = std::ranges::count_if(evidence.objects, holds, &ObjectPatch::labelled);
  return static_cast<double>(count) / static_cast<double>(evidence.objects.size());
}

double mostRecallOf(const Curve& curve) { return curve.points().empty() ? 0 : curve.points().back().recall; }

/// Of the settings whose F1 is as good as the best but for chance, the middle one.
int neighboursToUse(const Curve& curve) {
  constexpr double chance = 0.01;
  const double least = curve.atNeighbours(curve.bestNeighbours()).f1() - chance;
  if (least <= 0) return usualNeighbours;
  std::vector<int> good;
  std::ranges::copy_if(neighbourSettings, std::back_inserter(good),
                       [&](int setting) { return curve.atNeighbours(setting).f1() >= least; });
  return good[(good.size() - 1) / 2];
}

/// The same for crops, where precision depends on how many scenes were painted: the least setting at which
/// false alarms are rare.
int neighboursForRareAlarms(const Curve& curve) {
  constexpr double rare = 0.1;
  for (const int setting : neighbourSettings) {
    if (setting >= usualNeighbours && curve.atNeighbours(setting).falsePerImage <= rare) return setting;
  }
  return neighboursToUse(curve);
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
  if (evidence.reason == StopReason::budgetSpent)
    return {Remedy::largerBudget,
            fmt::format("a larger --max-features-per-window, for more stages: {}", because)};
  return {Remedy::moreBackgrounds,
          fmt::format("more backgrounds, {}: {}",
                      evidence.arePartlyLabelled ? "such as the labelled pictures. Name them under "
                                                   "--negatives too, if all their objects have boxes"
                                                 : "from where the model will be used",
                      because)};
}

void addRemediesFor(const HeldOutResults& results, const Evidence& evidence, Remedies& remedies) {
  HeldOutResults loosely = results;
  loosely.leastOverlap = looseOverlap;
  const Curve loose = loosely.curve();
  const double found = mostRecallOf(loose);
  remedies.emplace(1 - found,
                   moreObjects(evidence, fmt::format("{:.0f}% of the held-out ones are missed at any setting",
                                                     100 * (1 - found))));
  if (found < useless) {
    remedies.emplace(2, Advice{Remedy::unevenBoxes,
                               "boxes that show one kind of object, from one side and framed alike: --check "
                               "draws them side by side"});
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
    remedies.emplace(drowned,
                     Advice{Remedy::missingLabels,
                            fmt::format("labels that may be missing: {} held-out false alarms are as strong "
                                        "as a typical object. {}",
                                        strong,
                                        evidence.arePartlyLabelled
                                            ? "Until all objects have boxes, the precision is too low"
                                            : "Look at strongest-negatives.png")});
  } else {
    remedies.emplace(
        drowned, againstFalseAlarms(
                     evidence, fmt::format("false alarms cost {:.2f} of the average precision", drowned)));
  }
}

std::vector<Advice> adviceFor(const Evidence& evidence, bool firesEverywhere) {
  Remedies remedies;
  if (evidence.results) {
    addRemediesFor(*evidence.results, evidence, remedies);
  } else if (evidence.triedToHoldOut) {
    remedies.emplace(0.5, moreObjects(evidence, "with enough to hold some out, the model can be measured"));
  }
  if (firesEverywhere) remedies.emplace(3, againstFalseAlarms(evidence, "too many of their windows pass"));
  if (evidence.areInPictures) {
    const double tiny = shareOfObjects(
        evidence, [&](cv::Size box) { return std::cmp_less(2 * box.area(), evidence.window.area()); });
    remedies.emplace(tiny, Advice{Remedy::largerObjects,
                                  fmt::format("larger pictures, or a smaller -w and -h: {:.0f}% of the "
                                              "objects are too small for a window of {}x{}",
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

std::string flawOf(const Curve& curve, const Evidence& evidence, int neighbours) {
  const CurvePoint best = curve.atNeighbours(neighbours);
  // Where objects may lack a box, what is found away from the boxes need not be wrong.
  if (evidence.ofRealPictures && evidence.arePartlyLabelled && mostRecallOf(curve) >= useless) return "";
  if ((evidence.ofRealPictures ? best.f1() : curve.meanRecall()) >= useless) return "";
  const CurvePoint usual = curve.atNeighbours(usualNeighbours);
  const bool firesEverywhere = usual.falsePerImage >= 1 && usual.precision < useless;
  if (firesEverywhere || mostRecallOf(curve) >= 2 * useless) {
    return fmt::format(
        "fires everywhere: at minNeighbors {} it gives {:.2g} false alarms a held-out picture, and finds "
        "{:.0f}% of the objects",
        usualNeighbours, usual.falsePerImage, 100 * usual.recall);
  }
  return fmt::format("finds almost nothing: at most {:.0f}% of the held-out objects",
                     100 * mostRecallOf(curve));
}

}  // namespace

PyramidOptions pyramidFor(std::span<const ObjectPatch> objects, Size window, bool areInPictures) {
  if (!areInPictures) return {.minSize = window};
  std::vector<double> scales(objects.size());
  std::ranges::transform(objects, scales.begin(),
                         [&](const ObjectPatch& object) { return scaleToMatch(object.labelled, window); });
  std::ranges::sort(scales);
  // An object's neighbours include windows that are this much smaller and larger.
  constexpr double room = 1.3;
  const size_t strays = scales.size() / 100;
  const auto windowTimes = [&](double scale) {
    scale = std::max(1.0, scale);
    return Size{cvRound(scale * window.width), cvRound(scale * window.height)};
  };
  return {.minSize = windowTimes(scales[strays] / room),
          .maxSize = windowTimes(room * std::max(1.0, scales[scales.size() - 1 - strays]))};
}

Assessment diagnose(const Evidence& evidence) {
  Assessment assessment;
  assessment.featuresPerWindow = evidence.featuresPerWindow;
  assessment.pyramid = pyramidFor(evidence.objects, evidence.window, evidence.areInPictures);
  if (evidence.results) {
    const Curve curve = evidence.results->curve();
    assessment.minNeighbours =
        evidence.ofRealPictures ? neighboursToUse(curve) : neighboursForRareAlarms(curve);
    const CurvePoint point = curve.atNeighbours(assessment.minNeighbours);
    assessment.heldOut = {
        .objects = evidence.heldOutObjects,
        .pictures = evidence.ofRealPictures ? evidence.results->images.size() : 0,
        .precision = point.hits == 0 ? 0 : point.precision,
        .recall = point.recall,
        .falsePerPicture = static_cast<double>(point.falsePositives) / evidence.results->pictureCount,
        .averagePrecision = curve.averagePrecision(),
        .measured = evidence.measured};
    assessment.flaw = flawOf(curve, evidence, assessment.minNeighbours);
  }
  constexpr double tooMany = 1e-3;
  const bool knowsPrecision = evidence.results && evidence.ofRealPictures && !evidence.arePartlyLabelled;
  const bool floods = evidence.passingShare > tooMany && (!knowsPrecision || !assessment.flaw.empty());
  if (floods)
    assessment.flaw = fmt::format("fires everywhere: it passes 1 in {:.0f} of the backgrounds' windows",
                                  1 / evidence.passingShare);
  assessment.advice = adviceFor(evidence, floods);
  return assessment;
}

}  // namespace cascade
