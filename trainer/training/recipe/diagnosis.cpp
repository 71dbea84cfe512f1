#include "trainer/training/recipe/diagnosis.hpp"

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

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

std::string flawOf(const Curve& curve, const Evidence& evidence, int neighbours) {
  const CurvePoint best = curve.atNeighbours(neighbours);
  // Where objects may lack a box, what is found away from the boxes need not be wrong.
  if (evidence.ofRealPictures && evidence.arePartlyLabelled && curve.mostRecall() >= uselessBelow) return "";
  if ((evidence.ofRealPictures ? best.f1() : curve.meanRecall()) >= uselessBelow) return "";
  const CurvePoint usual = curve.atNeighbours(usualNeighbours);
  const bool firesEverywhere = usual.falsePerImage >= 1 && usual.precision < uselessBelow;
  if (firesEverywhere || curve.mostRecall() >= 2 * uselessBelow) {
    return fmt::format(
        "fires everywhere: at minNeighbors {} it gives {:.2g} false alarms a held-out picture, and finds "
        "{:.0f}% of the objects",
        usualNeighbours, usual.falsePerImage, 100 * usual.recall);
  }
  return fmt::format("finds almost nothing: at most {:.0f}% of the held-out objects",
                     100 * curve.mostRecall());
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
  const PyramidOptions pyramid = pyramidFor(evidence.objects, evidence.window, evidence.areInPictures);
  assessment.minSize = asCvSize(pyramid.minSize);
  assessment.maxSize = asCvSize(pyramid.maxSize);
  if (evidence.results) {
    const Curve curve = evidence.results->curve();
    assessment.minNeighbors =
        evidence.ofRealPictures ? neighboursToUse(curve) : neighboursForRareAlarms(curve);
    const CurvePoint point = curve.atNeighbours(assessment.minNeighbors);
    assessment.heldOut = {
        .objects = evidence.heldOutObjects,
        .pictures = evidence.ofRealPictures ? evidence.results->images.size() : 0,
        .precision = point.hits == 0 ? 0 : point.precision,
        .recall = point.recall,
        .falsePerPicture = static_cast<double>(point.falsePositives) / evidence.results->pictureCount,
        .averagePrecision = curve.averagePrecision(),
        .measured = evidence.measured};
    assessment.flaw = flawOf(curve, evidence, assessment.minNeighbors);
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
