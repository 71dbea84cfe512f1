#include "trainer/training/recipe/length_judge.hpp"

#include "trainer/model/window_judge.hpp"

namespace cascade {

bool LengthJudge::approves(const FinishedModel& model) {
  bool doesHarm = false;
  while (length_ < model.stages.size()) {
    const FlatCascade first(firstStages(model, ++length_));
    // Until few windows pass, false alarms are everywhere, and any stage is an improvement.
    constexpr size_t few = 1000;
    if (few * WindowJudge(first).accepted(negatives_).size() > negatives_.size()) continue;
    const HeldOutResults results = heldOut_.measureFurther(first, engines_, stop_);
    figures_[length_] = results.figures();
    const Standing now{results.score(), results.curve().mostRecall()};
    if (now.score > best_.score) best_ = now;
    // Two objects come and go by chance, and so does a false alarm, which counts for much in a few pictures.
    // Too short a model is far worse than too long a one, so only a clear loss counts.
    const double chance = std::max(0.02, 2 / static_cast<double>(heldOut_.objectCount()));
    doesHarm = now.score < best_.score - std::max(chance, 0.5 / results.pictureCount) &&
               now.recall < best_.recall - chance;
  }
  return !doesHarm;
}

std::optional<HeldOutFigures> LengthJudge::figuresAt(size_t length) const {
  const auto found = figures_.find(length);
  return found == figures_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cascade
