#pragma once

#include "samples/windows/random.hpp"
#include "trainer/refiner/refiner_data.hpp"

namespace cascade {

/// The place of a random item, given the running sum of the items' weights.
size_t drawByWeight(const std::vector<double>& bounds, Random& random);

/// The cascade's windows that show no object, ranked by how much they look like one. The first are drawn far
/// more often. Only ranks count, so a few objects that lack a label cannot take all the draws.
class FalseAlarms {
 public:
  struct Scored {
    SceneBox place;
    double score = 0;
  };
  using Scorer = std::function<std::vector<double>(std::span<const SceneBox>)>;

  /// They come with the cascade's scores.
  void add(std::vector<Scored> windows);
  /// Ranks them again, by new scores for up to `count`: half for the first, and half for a draw of the rest.
  void rescore(size_t count, Random random, const Scorer& scoresOf);

  bool empty() const { return ranked_.empty(); }
  SceneBox draw(Random& random) const { return ranked_[drawByWeight(bounds_, random)].place; }

 private:
  std::vector<Scored> ranked_;  ///< with the refiner's last scores
  std::vector<double> bounds_;
};

}  // namespace cascade
