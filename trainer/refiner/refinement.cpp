#include "trainer/refiner/refinement.hpp"

#include "trainer/refiner/calibration.hpp"

namespace cascade {
namespace {

/// While a batch of windows has as many objects as this share of its length, another is taken.
constexpr double crowdedShare = 1.0 / 32;
constexpr int mostBatches = 64;
/// Corrected boxes that overlap more are taken for the same.
constexpr double sameBox = 0.6;

/// How many objects the boxes from `first` on add to those before.
size_t newObjects(std::span<const ScoredBox> corrected, size_t first, double mostOverlap) {
  std::vector<ScoredBox> likely;
  size_t before = 0;
  for (size_t i = 0; i < corrected.size(); ++i) {
    if (corrected[i].score < 0.5) continue;
    const auto isSame = [&](const ScoredBox& known) {
      return overlapOfBoxes(known.box, corrected[i].box) > mostOverlap;
    };
    if (std::ranges::any_of(likely, isSame)) continue;
    likely.push_back(corrected[i]);
    if (i < first) ++before;
  }
  return likely.size() - before;
}

/// Averages a crop's outputs with those of its mirror image.
void addMirrorImage(std::vector<double>& outputs, const float* mirrored) {
  const size_t classes = outputs.size() - boxOutputs;
  for (size_t k = 0; k < classes; ++k) outputs[k] = (outputs[k] + mirrored[k]) / 2;
  const float* edges = mirrored + classes;
  const double turnedBack[] = {1.0 - edges[2], edges[1], 1.0 - edges[0], edges[3]};
  for (size_t k = 0; k < boxOutputs; ++k) outputs[classes + k] = (outputs[classes + k] + turnedBack[k]) / 2;
}

ScoredBox verdictOf(std::vector<double> outputs, cv::Rect2d crop, std::span<const double> earlierLogits) {
  const size_t classes = outputs.size() - boxOutputs;
  // A box stays near its crop, and holds its centre.
  const auto cornerAt = [&](size_t first, double least, double most) {
    return cv::Point2d(crop.x + std::clamp(outputs[first], least, most) * crop.width,
                       crop.y + std::clamp(outputs[first + 1], least, most) * crop.height);
  };
  const cv::Rect2d box(cornerAt(classes, -0.2, 0.45), cornerAt(classes + 2, 0.55, 1.2));
  outputs.resize(classes);
  for (size_t k = 0; k < earlierLogits.size(); ++k) outputs[k] = (outputs[k] + earlierLogits[k]) / 2;
  const auto label = std::ranges::max_element(outputs) - outputs.begin();
  const double score = probabilitiesOf(outputs)[label];
  return {box, score, static_cast<int>(label), std::move(outputs)};
}

}  // namespace

std::vector<ScoredBox> Refinement::look(std::span<const ScoredBox> boxes, bool bothWays) const {
  const int side = model.refiner.side;
  std::vector<CropRegion> regions;
  std::vector<CropPlan> plans;
  for (const ScoredBox& each : boxes) {
    const CropRegion& region = regions.emplace_back(each.box, model.context, side, size);
    const PlacedPicture level = levels(region.halvings);
    plans.push_back({region.sourceIn(level, side, false)});
    if (bothWays) plans.push_back({region.sourceIn(level, side, true)});
  }
  const cv::Mat1f rows = runner.run(plans);
  std::vector<ScoredBox> verdicts;
  for (int i = 0; i < std::ssize(boxes); ++i) {
    const float* row = rows[bothWays ? 2 * i : i];
    std::vector<double> outputs(row, row + rows.cols);
    if (bothWays) addMirrorImage(outputs, rows[2 * i + 1]);
    verdicts.push_back(verdictOf(std::move(outputs), regions[i].bounds(), boxes[i].logits));
  }
  return verdicts;
}

Refinement::FirstLook Refinement::firstLook(Suppression windows, const SearchSettings& search) const {
  FirstLook first;
  for (int batch = 0; batch < mostBatches; ++batch) {
    const size_t before = first.chosen.size();
    const std::vector<ScoredBox> next = windows.take(search.windows);
    std::ranges::copy(next, std::back_inserter(first.chosen));
    std::ranges::copy(look(next, false), std::back_inserter(first.corrected));
    if (static_cast<double>(newObjects(first.corrected, before, search.boxOverlap)) <
        std::max(2.0, crowdedShare * search.windows))
      break;
  }
  std::ranges::copy_if(first.corrected, std::back_inserter(first.candidates),
                       [](const ScoredBox& box) { return box.score >= leastScore; });
  first.candidates = suppressed(std::move(first.candidates), sameBox);
  return first;
}

std::vector<ScoredBox> Refinement::secondLook(std::span<const ScoredBox> candidates,
                                              const SearchSettings& search) const {
  std::vector<ScoredBox> found = look(candidates, model.mirrors);
  std::erase_if(found,
                [&](const ScoredBox& box) { return box.score < std::max(leastScore, search.minScore); });
  return suppressed(std::move(found), search.boxOverlap);
}

}  // namespace cascade
