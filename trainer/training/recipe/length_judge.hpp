#pragma once

#include <map>

#include "trainer/training/recipe/held_out_set.hpp"

namespace cascade {

/// Follows a growing cascade on held-out images, and tells when its stages begin to do harm: they then lose
/// objects faster than false alarms.
class LengthJudge {
 public:
  /// `negatives` are a few thousand windows of the backgrounds. All arguments must outlive this.
  LengthJudge(HeldOutSet& heldOut, const WindowSet& negatives, const CascadeEngines& engines,
              std::stop_token stop = {})
      : heldOut_(heldOut), negatives_(negatives), engines_(engines), stop_(std::move(stop)) {}

  /// Whether the last stage is worth keeping. Each call's cascade must extend that of the call before, by any
  /// number of stages.
  bool approves(const FinishedModel& model);

  /// Of the cascade's first stages, if they were measured.
  std::optional<HeldOutFigures> figuresAt(size_t length) const;

 private:
  struct Standing {
    double score = 0;
    double recall = 0;  ///< at the laxest setting
  };

  HeldOutSet& heldOut_;
  const WindowSet& negatives_;
  const CascadeEngines& engines_;
  std::stop_token stop_;
  std::map<size_t, HeldOutFigures> figures_;
  size_t length_ = 0;
  Standing best_;
};

}  // namespace cascade
