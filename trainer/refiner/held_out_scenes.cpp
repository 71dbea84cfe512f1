#include "trainer/refiner/held_out_scenes.hpp"

namespace cascade {
namespace {

/// The area under precision against recall, with each precision raised to the best at any higher recall.
double precisionOverRecall(std::vector<std::pair<double, bool>> outcomes, size_t objects) {
  std::ranges::sort(outcomes, std::greater());
  auto hits = static_cast<double>(std::ranges::count(outcomes, true, &std::pair<double, bool>::second));
  double best = 0;
  double area = 0;
  for (size_t count = outcomes.size(); count > 0; --count) {
    if (!outcomes[count - 1].second) continue;
    best = std::max(best, hits-- / static_cast<double>(count));
    area += best / static_cast<double>(objects);
  }
  return area;
}

}  // namespace

HeldOutScenes::HeldOutScenes(const WholeDetector& model, NetworkRunner& runner,
                             std::span<const TrainingScene> scenes, const BatchMaker& batches,
                             const Random& random)
    : objectCounts_(model.labels.size()), calibration_({}, model.labels.size()) {
  std::vector<CropPlan> crops;
  std::vector<int> truths;
  for (const TrainingScene& scene : scenes) {
    if (!scene.isHeldOut) continue;
    if (!scene.isCutOut) judgePicture(scene, model, runner);
    if (!scene.isCrop) continue;
    crops.push_back(batches.pasted(scene, random[crops.size()]));
    truths.push_back(scene.classes.front());
  }
  // Where enough objects lie in pictures, crops would only blur what those show.
  hasCrops_ = pictures_ > 0 && crops.size() > std::reduce(objectCounts_.begin(), objectCounts_.end());
  const cv::Mat1f outputs = hasCrops_ ? runner.run(crops) : cv::Mat1f();
  for (int i = 0; i < outputs.rows; ++i) {
    // As if there were one object to a background.
    const double weight = backgrounds() / outputs.rows;
    judgements_.push_back({{outputs[i], outputs[i] + objectCounts_.size()}, truths[i], weight});
    ++objectCounts_[truths[i]];
  }
  if (quality(0)) calibration_ = Calibration(judgements_, objectCounts_.size());
}

void HeldOutScenes::judgePicture(const TrainingScene& scene, const WholeDetector& model,
                                 NetworkRunner& runner) {
  ++pictures_;
  pixels_ += scene.size().area();
  for (const int label : scene.classes) ++objectCounts_[label];
  const Refinement refinement{model, runner, scene.size(),
                              [&](int halvings) { return scene.levels[halvings]; }};
  std::vector<ScoredBox> passing = scene.windows;
  std::erase_if(passing, [&](const ScoredBox& window) {
    return window.score < model.proposals.stages.back().threshold;
  });
  SearchSettings search = model.search;
  search.minScore = 0;
  const std::vector<ScoredBox> candidates =
      refinement.firstLook({passing, search.windowOverlap}, search).candidates;
  std::vector<cv::Rect2f> unfound = scene.labels.objects;
  for (const ScoredBox& found : refinement.secondLook(candidates, search)) {
    const auto overlapWith = [&](cv::Rect2f object) { return overlapOfBoxes(object, found.box); };
    Judgement judgement{found.logits};
    if (const auto nearest = std::ranges::max_element(unfound, {}, overlapWith);
        nearest != unfound.end() && overlapWith(*nearest) >= 0.5) {
      judgement.truth = scene.classes[nearest - unfound.begin()];
      *nearest = {};
    } else if (const PictureLabels doubtful{{}, scene.labels.ignored, {}};
               !doubtful.allowNegative(found.box, {1, 1}, 0.5)) {
      continue;
    }
    judgements_.push_back(std::move(judgement));
  }
}

std::optional<HeldOutQuality> HeldOutScenes::quality(double minScore) const {
  const size_t objects = std::reduce(objectCounts_.begin(), objectCounts_.end());
  if (objects == 0) return std::nullopt;
  std::vector<std::vector<std::pair<double, bool>>> outcomes(objectCounts_.size());
  double hits = 0;
  double falseAlarms = 0;
  for (const Judgement& judgement : judgements_) {
    const std::vector<double> probabilities = probabilitiesOf(calibration_.of(judgement.logits));
    const auto best = std::ranges::max_element(probabilities);
    const bool isRight = best - probabilities.begin() == judgement.truth;
    outcomes[best - probabilities.begin()].emplace_back(*best, isRight);
    if (*best >= minScore) ++(isRight ? hits : falseAlarms);
  }
  double precisions = 0;
  double classes = 0;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (objectCounts_[i] == 0) continue;
    precisions += precisionOverRecall(outcomes[i], objectCounts_[i]);
    ++classes;
  }
  return HeldOutQuality{
      .objects = objects,
      .pictures = hasCrops_ ? 0 : pictures_,
      .precision = hasCrops_ ? 0 : hits / std::max(1.0, hits + falseAlarms),
      .recall = hits / static_cast<double>(objects),
      .falsePerPicture = falseAlarms / (hasCrops_ ? backgrounds() : static_cast<double>(pictures_)),
      .averagePrecision = hasCrops_ ? 0 : precisions / classes,
      .measured = Measured::trialModel};
}

}  // namespace cascade
