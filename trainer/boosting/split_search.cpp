#include "trainer/boosting/split_search.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "features/base/interruption.hpp"

namespace cascade {
namespace {

/// A sort key that is higher for a better quality and, among ties, for a lower feature number.
uint64_t rankOf(float quality, int32_t feature) {
  return uint64_t{std::bit_cast<uint32_t>(quality)} << 32 | ~static_cast<uint32_t>(feature);
}

int32_t featureOf(uint64_t rank) { return static_cast<int32_t>(~static_cast<uint32_t>(rank)); }

}  // namespace

GainScale::GainScale(const NodeSamples& node) : ceiling_(node.perfectQuality()) {
  const BoostState& state = node.state;
  // A target between the extremes counts as a mixture of the two, which has the same weight and mean.
  double extreme = 0;
  for (const uint32_t sample : node.samples)
    extreme = std::max<double>(extreme, std::abs(state.targets()[sample]));
  const double toUnits = weightUnit / node.weight / 2;
  weights_.rows.reserve(node.samples.size());
  const auto addRows = [&](double direction) {
    int32_t total = 0;
    for (const uint32_t sample : node.samples) {
      const double units =
          state.weights()[sample] * toUnits * (1 + direction * state.targets()[sample] / extreme);
      const auto weight = static_cast<int32_t>(std::lrint(units));
      if (weight > 0) weights_.rows.push_back({sample, weight});
      total += weight;
    }
    return total;
  };
  weights_.rule.total.up = addRows(1);
  weights_.upCount = weights_.rows.size();
  weights_.rule.total.down = addRows(-1);
  weights_.rule.countsErrors = state.type() == BoostType::discrete;

  base_ = state.classifies() ? node.weight / 2 : 0;
  slope_ = (state.classifies() ? node.weight / 2 : node.weight * extreme * extreme) / weightUnit;
  margin_ = gainMargin(node.samples.size());
}

float GainScale::qualityAtMost(float bound) const {
  return static_cast<float>(std::min(ceiling_, base_ + slope_ * (bound + margin_)));
}

float GainScale::boundNeededFor(float quality) const {
  return static_cast<float>((quality - base_) / slope_ - margin_);
}

ExactSplit findBestSplit(const SampleTables& tables, FeatureScreen& screen, const NodeSamples& node,
                         const std::stop_token& stop) {
  const GainScale scale(node);
  const int32_t favourite = screen.survey(scale.weights(), {}, stop);
  ExactSplit best = exactSplit(tables, node, favourite);
  std::atomic<uint64_t> bestRank = rankOf(best.quality, favourite);

  // The best rank that each rival could reach. In falling order, the search can stop at the first loser.
  std::vector<uint64_t> hopes;
  for (const auto [feature, bound] : screen.shortlist(scale.boundNeededFor(best.quality))) {
    if (feature != favourite) hopes.push_back(rankOf(scale.qualityAtMost(bound), feature));
  }
  tbb::parallel_sort(hopes, std::greater());

  std::mutex mutex;
  std::atomic<size_t> next = 0;
  tbb::parallel_for(size_t{0}, std::min<size_t>(hopes.size(), tbb::this_task_arena::max_concurrency()),
                    [&](size_t) {
                      for (size_t i = next++; i < hopes.size() && hopes[i] > bestRank; i = next++) {
                        throwIfStopped(stop);
                        const ExactSplit found = exactSplit(tables, node, featureOf(hopes[i]));
                        const uint64_t rank = rankOf(found.quality, found.split.feature);
                        const std::scoped_lock lock(mutex);
                        if (rank < bestRank) continue;
                        bestRank = rank;
                        best = found;
                      }
                    });
  return best;
}

}  // namespace cascade
