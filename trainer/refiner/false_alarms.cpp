#include "trainer/refiner/false_alarms.hpp"

namespace cascade {

size_t drawByWeight(const std::vector<double>& bounds, Random& random) {
  return std::ranges::upper_bound(bounds, random.share() * bounds.back()) - bounds.begin();
}

void FalseAlarms::add(std::vector<Scored> windows) {
  std::ranges::stable_sort(windows, std::greater(), &Scored::score);
  for (Scored& window : windows) window.score = -HUGE_VAL;
  // In turns, so that the best of both are scored next.
  std::vector<Scored> all;
  for (size_t i = 0; i < std::max(windows.size(), ranked_.size()); ++i) {
    if (i < windows.size()) all.push_back(windows[i]);
    if (i < ranked_.size()) all.push_back(ranked_[i]);
  }
  ranked_ = std::move(all);
  const double plateau = 50 + static_cast<double>(ranked_.size()) / 200;
  bounds_.resize(ranked_.size());
  double sum = 0;
  for (size_t rank = 0; rank < ranked_.size(); ++rank)
    bounds_[rank] = sum += 1 / (plateau + static_cast<double>(rank));
}

void FalseAlarms::rescore(size_t count, Random random, const Scorer& scoresOf) {
  const size_t first = std::min(count / 2, ranked_.size());
  std::vector<size_t> ranks = random.order(ranked_.size() - first);
  ranks.resize(std::min(first, ranks.size()));
  for (size_t& rank : ranks) rank += first;
  for (size_t rank = 0; rank < first; ++rank) ranks.push_back(rank);
  std::vector<SceneBox> places(ranks.size());
  std::ranges::transform(ranks, places.begin(), [&](size_t rank) { return ranked_[rank].place; });
  const std::vector<double> scores = scoresOf(places);
  for (size_t i = 0; i < ranks.size(); ++i) ranked_[ranks[i]].score = scores[i];
  std::ranges::stable_sort(ranked_, std::greater(), &Scored::score);
}

}  // namespace cascade
