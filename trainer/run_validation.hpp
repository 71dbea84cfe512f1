#pragma once

#include "trainer/checks/checks.hpp"

namespace cascade {

/// What the option `validate` adds to a run: figures after each stage, and a report at the end.
class RunValidation {
 public:
  /// Decodes all images once, so that a flaw shows before anything is trained or deleted.
  RunValidation(const TrainingSettings& settings, Runtime& runtime);

  /// Neither throws for a failure, which must not cost the model. After one they do nothing.
  void measure(const FinishedModel& model, const EventSink& emit);
  /// With `whole`, that is what it measures.
  std::optional<Validation> conclude(const FinishedModel& model, const EventSink& emit,
                                     const std::shared_ptr<const WholeDetector>& whole = {});
  /// Empty if there was none.
  const std::string& failure() const { return failure_; }

 private:
  void attempt(const std::function<void()>& work);

  Runtime& runtime_;
  std::filesystem::path folder_;
  bool hasChecks_;
  ValidationSet set_;
  int workers_;  ///< how many pictures the memory budget holds at once
  Checks checks_;
  std::string failure_;
};

}  // namespace cascade
