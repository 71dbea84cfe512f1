#include "trainer/report/sections.hpp"

namespace cascade {
namespace {

/// Longer lists are in the JSON.
constexpr size_t mostListed = 10;

std::string describeDegradation(Degradation degradation) {
  switch (degradation.change) {
    case Change::defocus: return fmt::format("defocused, radius {:g}", degradation.amount);
    case Change::motionAcross: return fmt::format("moved across by {:g}", degradation.amount);
    case Change::motionDown: return fmt::format("moved down by {:g}", degradation.amount);
    case Change::sharpen: return fmt::format("sharpened by {:g}", degradation.amount);
    case Change::none: break;
  }
  return "as they are";
}

Section robustnessSection(const Robustness& robustness) {
  Section section{"What do blur and sharpening do?",
                  {"Radii and lengths are in pixels."},
                  {{"images", "recall", "change", "false/image"}}};
  for (size_t i = 0; i < degradations.size(); ++i) {
    const CurvePoint& point = robustness.points[i];
    section.table.push_back({describeDegradation(degradations[i]), shareText(point.recall),
                             i == 0 ? "" : fmt::format("{:+.3f}", point.recall - robustness.points[0].recall),
                             rateText(point.falsePerImage)});
  }
  return section;
}

Section sharpnessSection(const Robustness& robustness) {
  Section section{"Are the missed objects less sharp?",
                  {"Sharpness is an object's fine detail as a share of its contrast, at the window's size. "
                   "Smaller objects are left out."},
                  {{"objects", "count", "lower quartile", "median", "upper quartile"}}};
  for (const auto& [name, spread] : {std::pair("found", robustness.found), {"missed", robustness.missed}}) {
    TableRow& row = section.table.emplace_back(TableRow{name, std::to_string(spread.objects)});
    for (const double quartile : spread.quartiles)
      row.push_back(spread.objects == 0 ? "-" : shareText(quartile));
  }
  return section;
}

Section opinionSection(const ModelFigures& figures, const Curve& hog, const Reranking& reranking) {
  const std::string model =
      figures.contender.kind == DetectorKind::whole ? "the whole detector" : "the cascade";
  Section section{
      "A second opinion from HOG", {}, {{"detector", "average precision", "log-average miss rate"}}};
  for (const auto& [name, curve] :
       {std::pair(model, &figures.curve), {"HOG alone", &hog}, {model + ", ranked by HOG", &reranking.curve}})
    section.table.push_back(
        {name, shareText(curve->averagePrecision()), shareText(curve->logAverageMissRate())});
  if (reranking.before.hits == 0) return section;
  section.paragraphs.push_back(
      fmt::format("At its best {}, {}, {} has a recall of {:.3f} with {} false positives. "
                  "Ranked by HOG and cut at a score of {:.3f}, it has a recall of {:.3f} with {}.",
                  reranking.best.minScore ? "least score" : "minNeighbors", reranking.best.value(), model,
                  reranking.before.recall, reranking.before.falsePositives, reranking.after.score,
                  reranking.after.recall, reranking.after.falsePositives));
  return section;
}

Section unlabelledSection(const std::vector<GalleryItem>& boxes) {
  Section section{"Are some false positives unlabelled objects?", {"HOG takes none of them for an object."}};
  if (boxes.empty()) return section;
  section.paragraphs = {fmt::format(
      "HOG takes {} of them for objects, away from any true box. The surest come first.", boxes.size())};
  section.table = {{"image", "x", "y", "width", "height", "score"}};
  for (const GalleryItem& item : std::span(boxes).first(std::min(boxes.size(), mostListed))) {
    TableRow& row = section.table.emplace_back(TableRow{item.image});
    for (const int number : {item.box.x, item.box.y, item.box.width, item.box.height})
      row.push_back(std::to_string(number));
    row.push_back(fmt::format("{:.2f}", item.rank));
  }
  return section;
}

}  // namespace

Section leakageSection(const ValidationResults& validation, const Leakage& leakage) {
  Section section{"Are test images copies of training images?",
                  {fmt::format("{} of the {} test images match one of the {} training images.",
                               leakage.copies.empty() ? "None" : std::to_string(leakage.copies.size()),
                               validation.imageCount, leakage.trainingImages)}};
  if (!leakage.plainTestImages.empty() || leakage.plainTrainingImages > 0) {
    section.paragraphs.push_back(
        fmt::format("Too small or too plain to compare: {} test and {} training images.",
                    leakage.plainTestImages.size(), leakage.plainTrainingImages));
  }
  if (const auto count = std::ranges::count(leakage.findings, Flaw::unreadable, &Finding::flaw); count > 0)
    section.paragraphs.push_back(fmt::format("Unreadable, and not compared: {} training images.", count));
  if (leakage.copies.empty()) return section;
  if (leakage.objectsLeft == 0)
    section.paragraphs.emplace_back("Without them no object is left to measure on.");
  for (size_t i = 0; leakage.objectsLeft > 0 && i < validation.models.size(); ++i) {
    const CurvePoint point = leakage.withoutCopies[i].at(validation.models[i].contender.cutoff);
    section.paragraphs.push_back(
        fmt::format("Without them, {} has a recall of {:.3f}, {} false positives per image and an average "
                    "precision of {:.3f}.",
                    validation.labelOf(validation.models[i]), point.recall, rateText(point.falsePerImage),
                    leakage.withoutCopies[i].averagePrecision()));
  }
  constexpr size_t mostCopiesListed = 100;
  if (leakage.copies.size() > mostCopiesListed)
    section.paragraphs.push_back(fmt::format("These are the first {}.", mostCopiesListed));
  section.table = {{"test image", "training image", "keypoints", "share shown", "correlation"}};
  for (const LeakedImage& copy :
       std::span(leakage.copies).first(std::min(leakage.copies.size(), mostCopiesListed))) {
    section.table.push_back({copy.test, copy.training + (copy.mirrored ? " (mirrored)" : ""),
                             std::to_string(copy.match.keypoints), fmt::format("{:.2f}", copy.match.share),
                             fmt::format("{:.2f}", copy.match.correlation)});
  }
  return section;
}

std::vector<Section> checkSections(const ValidationResults& validation, const CheckResults& checks,
                                   size_t model) {
  std::vector<Section> sections;
  if (!validation.models[model].contender.model) return sections;
  if (!checks.robustness.empty())
    sections = {robustnessSection(checks.robustness[model]), sharpnessSection(checks.robustness[model])};
  if (checks.hog) {
    const Reranking& reranking = checks.hog->models[model];
    sections.push_back(opinionSection(validation.models[model], checks.hog->alone, reranking));
    sections.push_back(unlabelledSection(reranking.unlabelled));
  }
  return sections;
}

}  // namespace cascade
