#include "trainer/report/sections.hpp"

#include <fmt/ranges.h>

namespace cascade {
namespace {

/// Such as "minNeighbors 3 and scale factor 1.1".
std::string settingsText(const Contender& contender) {
  if (contender.kind == DetectorKind::results) return contender.cutoff.text();
  return fmt::format("{} and scale factor {:g}", contender.cutoff.text(), contender.pyramid().scaleFactor);
}

/// Once, if all models agree.
std::string settingsText(const ValidationResults& validation) {
  const std::string first = settingsText(validation.models.front().contender);
  std::vector<std::string> each;
  bool differ = false;
  for (const ModelFigures& figures : validation.models) {
    differ |= settingsText(figures.contender) != first;
    each.push_back(fmt::format("{} for {}", settingsText(figures.contender), validation.labelOf(figures)));
  }
  return differ ? fmt::to_string(fmt::join(each, "; ")) : first;
}

Section summarySection(const ValidationResults& validation) {
  Section section{
      "Summary",
      {fmt::format("{} objects in {} images, from {}.", validation.objectCount, validation.imageCount,
                   validation.source),
       fmt::format("A box is right at an overlap of {:g}. Recall, precision and false positives are at {}.",
                   validation.options.leastOverlap, settingsText(validation))},
      {{"model", "recall", "precision", "false/image", "average precision", "log-average miss rate",
        "COCO AP"}}};
  const auto tellsClasses = [](const ModelFigures& each) { return !each.contender.labels.empty(); };
  if (!validation.classes.empty()) {
    section.paragraphs.emplace_back(
        "A box needs its object's label, and the average precisions are means over the classes.");
  } else if (validation.mergesClasses && std::ranges::any_of(validation.models, tellsClasses)) {
    section.paragraphs.emplace_back("Labels play no part, since the truth or one of the models has none.");
  }
  if (const std::vector<std::string> unreadable = validation.unreadable(); !unreadable.empty()) {
    section.paragraphs.push_back(fmt::format("Unreadable, and left out of all figures: {}. {}",
                                             unreadable.size(), fmt::join(unreadable, "; ")));
  }
  if (const size_t count = validation.skippedBoxes().size(); count > 0) {
    section.paragraphs.push_back(fmt::format(
        "True boxes that are empty, mostly outside their image or repeated, and left out: {}.", count));
  }
  for (const ModelFigures& figures : validation.models) {
    const std::vector<CurvePoint>& points = figures.curve.points();
    if (figures.contender.results && !points.empty() && points.back().score >= 0.1 &&
        points.front().score <= 1) {
      section.paragraphs.push_back(fmt::format(
          "{} has no box with a score below {:.2f}. If it was cut there, that lowers its average precision.",
          validation.labelOf(figures), std::floor(100 * points.back().score) / 100));
    }
    const CurvePoint point = figures.point();
    section.table.push_back({validation.labelOf(figures), shareText(point.recall), shareText(point.precision),
                             rateText(point.falsePerImage), shareText(figures.curve.averagePrecision()),
                             shareText(figures.curve.logAverageMissRate()), shareText(figures.coco.mean)});
  }
  return section;
}

Section budgetSection(const ValidationResults& validation) {
  Section section{"Recall at a budget of false positives per image", {}, {{"model"}}};
  for (const double budget : falsePositiveBudgets) section.table[0].push_back(fmt::format("{:g}", budget));
  section.table[0].emplace_back("mean recall");
  for (const ModelFigures& figures : validation.models) {
    TableRow& row = section.table.emplace_back(TableRow{validation.labelOf(figures)});
    for (const double budget : falsePositiveBudgets)
      row.push_back(shareText(figures.curve.recallWithin(budget)));
    row.push_back(shareText(figures.curve.meanRecall()));
  }
  return section;
}

Section comparisonSection(const ValidationResults& validation) {
  Section section{"Is one model really better?", {}};
  for (auto [first, second, difference, interval] : validation.comparisons) {
    if (difference < 0) {
      std::swap(first, second);
      interval = {-interval.high, -interval.low};
    }
    section.paragraphs.push_back(fmt::format(
        "{} {} {}: its average precision is {:.3f} higher, with a 95% interval over images of {:+.3f} to "
        "{:+.3f}.",
        validation.labelOf(validation.models[first]),
        interval.low > 0 ? "is better than" : "cannot be told from",
        validation.labelOf(validation.models[second]), std::abs(difference), interval.low, interval.high));
  }
  return section;
}

Section framingSection(const Framing& framing, double recall) {
  return {"The boxes are framed unlike the truth",
          {fmt::format("The true boxes are typically {:.2f} times as wide and {:.2f} times as high as the "
                       "detections. Their centre lies "
                       "{:.0f}% of a detection's width to the {} and {:.0f}% of its height {}.",
                       framing.widthRatio, framing.heightRatio, 100 * std::abs(framing.shiftX),
                       framing.shiftX < 0 ? "left" : "right", 100 * std::abs(framing.shiftY),
                       framing.shiftY < 0 ? "higher" : "lower"),
           fmt::format("Corrected for that, the median overlap would go from {:.2f} to {:.2f}, and recall "
                       "from {:.3f} to {:.3f}.",
                       framing.overlapBefore, framing.overlapAfter, recall, framing.recallAfter)}};
}

Section cutoffSection(const Curve& curve) {
  const Cutoff best = curve.bestCutoff();
  const std::string name = best.minScore ? "least score" : "minNeighbors";
  Section section{fmt::format("Which {}?", name), {}, {{name, "recall", "precision", "false/image", "F1"}}};
  if (curve.at(best).hits == 0) return {section.title, {"No setting finds an object."}};
  section.paragraphs = {fmt::format("{} balances recall and precision best.", best.value())};
  for (const Cutoff& setting : curve.cutoffs()) {
    const CurvePoint point = curve.at(setting);
    if (setting == best) section.markedRow = section.table.size();
    section.table.push_back({setting.value(), shareText(point.recall), shareText(point.precision),
                             rateText(point.falsePerImage), shareText(point.f1())});
    if (section.markedRow > 0 && point.falsePositives == 0) break;
  }
  return section;
}

Section partSection(const ValidationResults& validation, const ModelFigures& figures) {
  Section section{"What does each part add?",
                  {},
                  {{"boxes from", "average precision", "COCO AP", "mean recall", "most recall"}}};
  const auto perImage = [&](size_t windows) {
    return rateText(static_cast<double>(windows) / static_cast<double>(validation.imageCount));
  };
  if (figures.contender.refines()) {
    section.paragraphs.push_back(fmt::format(
        "In an average image {} windows pass the cascade of proposals, and the refiner looks at {}.",
        perImage(figures.measured.passedWindows), perImage(figures.measured.chosenWindows)));
  }
  if (!validation.classes.empty()) section.paragraphs.emplace_back("Here a box is right whatever its label.");
  constexpr std::array names{"cascade.xml, grouped", "the scored windows", "the first look",
                             "the whole detector"};
  for (const auto& [part, curve, coco] : figures.parts) {
    section.table.push_back({names[static_cast<size_t>(part)], shareText(curve.averagePrecision()),
                             shareText(coco), shareText(curve.meanRecall()), shareText(curve.mostRecall())});
  }
  return section;
}

Section stageSection(const ModelFigures& figures) {
  const auto meanAt = [&](size_t length) {
    return figures.stages[length - 1].curve.value_or(Curve()).meanRecall();
  };
  const size_t all = figures.stages.size();
  const auto best = static_cast<size_t>(figures.bestLength);
  Section section{"Would fewer stages be better?",
                  {},
                  {{"stage", "trees", "windows left per image", "objects lost", "mean recall if last",
                    "best minNeighbors"}},
                  best};
  if (best < all) {
    section.paragraphs.push_back(
        fmt::format("On these images the first {0} stages reach a mean recall of {1:.3f}, and all {2} reach "
                    "{3:.3f}. convert-cascade --stages {0} keeps those.",
                    best, meanAt(best), all, meanAt(all)));
  } else if (figures.measured.lengths.size() > 1) {
    section.paragraphs.push_back(fmt::format("No: all {} stages give the best mean recall.", all));
  } else {
    section.paragraphs.emplace_back("No shorter model is worth measuring.");
  }
  if (figures.measured.shortestLength > 1) {
    section.paragraphs.push_back(
        fmt::format("With fewer than {} stages, some image has more than {} windows.",
                    figures.measured.shortestLength, mostGroupedWindows));
  }
  for (const StageFigures& stage : figures.stages) {
    section.table.push_back({std::to_string(section.table.size() - 1), std::to_string(stage.trees),
                             rateText(stage.windowsPerImage), std::to_string(stage.objectsLost),
                             stage.curve ? shareText(stage.curve->meanRecall()) : "-",
                             stage.curve ? std::to_string(stage.curve->bestNeighbours()) : "-"});
  }
  return section;
}

Section outcomeSection(const ModelFigures& figures) {
  Section section{"Where are objects lost?", {}, {{"outcome", "objects"}}};
  for (const auto& [outcome, count] : figures.outcomes)
    section.table.push_back({describeOutcome(outcome, figures.contender.kind), std::to_string(count)});
  const auto worst = std::ranges::max_element(figures.stages, {}, &StageFigures::objectsLost);
  if (worst != figures.stages.end() && worst->objectsLost > 0) {
    section.paragraphs.push_back(fmt::format("Of the stages, number {} loses most: {}.",
                                             worst - figures.stages.begin(), worst->objectsLost));
  }
  return section;
}

Section sizeSection(const ModelFigures& figures) {
  Section section{"Which sizes are missed?", {}, {{"height in pixels", "objects", "missed", "recall"}}};
  if (figures.contender.model) {
    const Size box = figures.contender.smallestBox();
    section.paragraphs = {fmt::format(
        "The smallest {} {}x{}.", figures.cascadeAlone ? "size that is searched is" : "box is the window,",
        box.width, box.height)};
  }
  for (const auto& [least, end, objects, found] : figures.sizes) {
    section.table.push_back(
        {least == 0 ? fmt::format("under {}", end) : fmt::format("{} to {}", least, end - 1),
         std::to_string(objects), std::to_string(objects - found),
         shareText(static_cast<double>(found) / static_cast<double>(objects))});
  }
  return section;
}

Section costSection(const ModelFigures& figures) {
  Section section{"What does it cost to run?",
                  {fmt::format("A window takes {:.1f} of the model's {} features on average.",
                               figures.featuresPerWindow, figures.contender.model->cascade->nodes().size())}};
  if (const auto& cost = figures.openCv) {
    section.paragraphs.push_back(fmt::format(
        "OpenCV takes {:.1f} ms for a frame of {}x{} on this machine, with {} thread{}.", cost->milliseconds,
        cost->frame.width, cost->frame.height, cost->threads, cost->threads == 1 ? "" : "s"));
  }
  return section;
}

}  // namespace

std::string shareText(double value) { return fmt::format("{:.3f}", value); }

std::string rateText(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 3);
}

std::vector<Section> overviewSections(const ValidationResults& validation) {
  std::vector<Section> sections{summarySection(validation), budgetSection(validation)};
  if (!validation.comparisons.empty()) sections.push_back(comparisonSection(validation));
  return sections;
}

std::vector<Section> modelSections(const ValidationResults& validation, const ModelFigures& figures) {
  std::vector<Section> sections;
  if (figures.framing) sections.push_back(framingSection(*figures.framing, figures.point().recall));
  if (!validation.classes.empty()) {
    const Figures summary = figuresOf(figures, validation);
    sections.insert(sections.end(), {classSection(summary), confusionSection(summary)});
  }
  sections.insert(sections.end(), {cutoffSection(figures.curve), sizeSection(figures)});
  switch (figures.contender.kind) {
    case DetectorKind::cascade:
      sections.insert(sections.end(), {stageSection(figures), outcomeSection(figures), costSection(figures)});
      break;
    case DetectorKind::whole:
      sections.insert(sections.end(), {partSection(validation, figures), outcomeSection(figures)});
      break;
    case DetectorKind::results: sections.push_back(outcomeSection(figures)); break;
    case DetectorKind::hog: break;
  }
  return sections;
}

}  // namespace cascade
