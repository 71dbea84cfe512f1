#include "trainer/refiner/refinement.hpp"

#include "trainer/refiner/calibration.hpp"
#include "trainer/refiner/tuned.hpp"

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
    if (corrected[i].score < TUNED(LIKELY, 0.5)) continue;
    const auto isSame = [&](const ScoredBox& known) {
      return overlapOfBoxes(known.box, corrected[i].box) > mostOverlap;
    };
    if (std::ranges::any_of(likely, isSame)) continue;
    likely.push_back(corrected[i]);
    if (i < first) ++before;
  }
  return likely.size() - before;
}

}  // namespace

ScoredBox verdictOf(const cv::Mat1d& outputs) {
  const std::vector<double> probabilities = probabilitiesOf({outputs[0], outputs.total() - boxOutputs});
  const double* edges = outputs[0] + probabilities.size();
  const auto best = std::ranges::max_element(probabilities);
  return {{edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]},
          *best,
          static_cast<int>(best - probabilities.begin())};
}

cv::Mat1d Refinement::outputsAt(std::span<const ScoredBox> boxes, bool bothWays) const {
  const int side = model.refiner.side;
  std::vector<CropRegion> regions;
  std::vector<CropPlan> plans;
  for (const ScoredBox& each : boxes) {
    const CropRegion& region = regions.emplace_back(each.box, model.context, side, size);
    const PlacedPicture level = levels(region.halvings);
    plans.push_back({region.sourceIn(level, side, false)});
    if (bothWays) plans.push_back({region.sourceIn(level, side, true)});
  }
  tick("levels");
  const cv::Mat1f raw = runner.run(plans);
  tick(bothWays ? "net2" : "net1");
  cv::Mat1d outputs(static_cast<int>(boxes.size()), raw.cols);
  const int classes = raw.cols - boxOutputs;
  for (int i = 0; i < outputs.rows; ++i) {
    double* row = outputs[i];
    std::copy_n(raw[bothWays ? 2 * i : i], raw.cols, row);
    double* edges = row + classes;
    if (bothWays) {
      const float* mirrored = raw[2 * i + 1];
      for (int k = 0; k < classes; ++k) row[k] = (row[k] + mirrored[k]) / 2;
      const float* other = mirrored + classes;
      const double turnedBack[] = {1.0 - other[2], other[1], 1.0 - other[0], other[3]};
      for (int k = 0; k < boxOutputs; ++k) edges[k] = (edges[k] + turnedBack[k]) / 2;
    }
    // The edges are shares of the crop. A box stays near it, and holds its centre.
    const cv::Rect2d bounds = regions[i].bounds();
    for (int k = 0; k < boxOutputs; ++k) {
      const double share = k < 2 ? std::clamp(edges[k], -0.2, 0.45) : std::clamp(edges[k], 0.55, 1.2);
      edges[k] = k % 2 == 0 ? bounds.x + share * bounds.width : bounds.y + share * bounds.height;
    }
  }
  return outputs;
}

std::vector<ScoredBox> Refinement::look(std::span<const ScoredBox> boxes, bool bothWays) const {
  const cv::Mat1d outputs = outputsAt(boxes, bothWays);
  std::vector<ScoredBox> verdicts(boxes.size());
  for (int i = 0; i < outputs.rows; ++i) verdicts[i] = verdictOf(outputs.row(i));
  return verdicts;
}

Refinement::FirstLook Refinement::firstLook(Suppression windows,
                                            const SearchSettings& search) const {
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
                       [](const ScoredBox& box) { return box.score >= TUNED(LEAST, leastScore); });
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
