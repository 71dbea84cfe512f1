#include "trainer/validation/contender.hpp"

#include "features/base/errors.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

/// Those of `labels` that `others` lack.
std::vector<std::string> labelsBeyond(std::vector<std::string> labels, std::span<const std::string> others) {
  std::erase_if(labels, [&](const std::string& label) { return placeOfLabel(others, label) >= 0; });
  return labels;
}

/// `wanted` are the labels of the objects to find.
void compareLabels(const Contender& contender, const std::vector<std::string>& wanted, const Log& log) {
  const std::vector<std::string> unknown = labelsBeyond(wanted, contender.labels);
  if (unknown.empty() || contender.labels.empty()) return;
  if (unknown.size() == wanted.size()) {
    throw UsageError("{} has the labels {}, and none of those to find: {}", contender.name,
                     listOfLabels(contender.labels), listOfLabels(wanted));
  }
  log.warn(
      "{} never gives the labels {}, so their objects count as missed. `classes` chooses those to measure",
      contender.name, listOfLabels(unknown));
}

}  // namespace

Contender::Contender(const DetectionModel& toRun, const DetectSettings& given)
    : name(toRun.name),
      kind(toRun.cascade ? DetectorKind::cascade : DetectorKind::hog),
      model(std::make_shared<DetectionModel>(toRun)),
      settings(given),
      cutoff{settings.minNeighbours} {
  if (!settings.runsWhole(toRun)) return;
  kind = DetectorKind::whole;
  search = searchWith(*toRun.whole, settings.given);
  cutoff.minScore = search.minScore;
  if (refines() && toRun.whole->labels.size() > 1) labels = toRun.whole->labels;
}

Contender::Contender(std::string shownAs, ResultSet listed, std::optional<double> minScore)
    : name(std::move(shownAs)), results(std::make_shared<ResultSet>(std::move(listed))) {
  double least = 0;
  double most = 0;
  for (const auto& [place, picture] : results->pictures) {
    for (const ListedBox& box : picture.boxes) {
      least = std::min(least, box.score);
      most = std::max(most, box.score);
    }
  }
  cutoff.minScore = minScore.value_or(least >= 0 && most <= 1 ? SearchSettings().minScore : least);
  if (results->namesClasses) labels = results->labels;
}

Size Contender::smallestBox() const {
  if (kind != DetectorKind::whole) return model ? model->window : Size{16, 16};
  const Size window = model->whole->proposals.params.features.window;
  const auto side = [&](int ofWindow, int least) {
    return std::max(1, cvRound(std::max(ofWindow, least) / model->whole->margin));
  };
  return {side(window.width, search.pyramid.minSize.width),
          side(window.height, search.pyramid.minSize.height)};
}

std::vector<WindowGroup> Contender::inClasses(std::vector<WindowGroup> detections) const {
  for (WindowGroup& found : detections) found.label = classOf(found.label);
  return detections;
}

std::vector<WindowGroup> Contender::scored(std::vector<WindowGroup> detections) const {
  detections = inClasses(std::move(detections));
  std::erase_if(detections, [](const WindowGroup& found) { return found.label == unchosenClass; });
  return detections;
}

std::vector<WindowGroup> Contender::detectAll(ObjectDetector& detector, const cv::Mat& image) const {
  DetectSettings laxest = settings;
  laxest.minNeighbours = 1;
  laxest.given.minScore = 0;
  return scored(detector.detect(image, laxest));
}

void assignClasses(std::span<Contender> contenders, ValidationSet& set, const Log& log) {
  const std::vector<std::string>& chosen = set.chosen();
  const std::vector<std::string>& wanted = set.labels().empty() ? chosen : set.labels();
  const auto isBlind = [](const Contender& each) { return each.labels.empty(); };
  const bool byLabel = !set.labels().empty() && std::ranges::none_of(contenders, isBlind);
  std::vector<std::string> classes = set.labels();
  for (const Contender& contender : contenders) {
    compareLabels(contender, wanted, log);
    const std::vector<std::string> absent = labelsBeyond(contender.labels, classes);
    if (!byLabel || !chosen.empty() || absent.empty()) continue;
    log.warn(
        "the truth has no objects with the labels {}, so all such boxes are wrong. `classes` chooses those "
        "to measure",
        listOfLabels(absent));
    classes.insert(classes.end(), absent.begin(), absent.end());
  }
  if (byLabel) set.tellApart(classes);
  for (Contender& contender : contenders) {
    contender.classOfLabel.clear();
    for (const std::string& label : contender.labels) {
      const int place = placeOfLabel(byLabel ? classes : wanted, label);
      const bool isUnchosen = place < 0 && !wanted.empty();
      contender.classOfLabel.push_back(isUnchosen ? unchosenClass : (byLabel ? place : 0));
    }
  }
}

}  // namespace cascade
