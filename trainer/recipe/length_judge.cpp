#include "trainer/recipe/length_judge.hpp"

#include "trainer/model/window_judge.hpp"

namespace cascade {

bool LengthJudge::approves(const FinishedModel& model) {
  double score = 0;
  while (length_ < model.stages.size()) {
    const FlatCascade first(firstStages(model, ++length_));
    // Until few windows pass, false alarms are everywhere, and any stage is an improvement.
    constexpr size_t few = 1000;
    if (few * WindowJudge(first).accepted(negatives_).size() > negatives_.size()) continue;
    const HeldOutResults results = check_.follow(first, backend_, stop_);
    figures_[length_] = results.figures();
    score = results.score();
    bestScore_ = std::max(bestScore_, score);
  }
  // A fall by an object or two is chance.
  const double chance = std::max(0.02, 2 / static_cast<double>(check_.objectCount()));
  return score >= bestScore_ - chance;
}

std::optional<HeldOutFigures> LengthJudge::figuresAt(size_t length) const {
  const auto found = figures_.find(length);
  return found == figures_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cascade
