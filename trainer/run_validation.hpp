#pragma once

#include "trainer/checks/checks.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/method/events.hpp"

namespace cascade {

/// What --validate adds to a run: figures after each stage, and a report at the end.
class RunValidation {
 public:
  /// Decodes all images once, so that a flaw shows before anything is trained or deleted.
  RunValidation(const TrainingSettings& settings, std::stop_token stop);

  /// Neither throws for a failure, which must not cost the model. After one they do nothing.
  void check(const FinishedModel& model, const CascadeEngines& engines, const EventSink& emit);
  void writeReport(const FinishedModel& model, const CascadeEngines& engines, const EventSink& emit);
  /// Empty if there was none.
  const std::string& failure() const { return failure_; }

 private:
  void attempt(const std::function<void()>& work);

  std::stop_token stop_;
  std::filesystem::path folder_;
  bool hasChecks_;
  ValidationSet set_;
  int workers_;  ///< how many pictures the memory budget holds at once
  Checks checks_;
  std::string failure_;
};

}  // namespace cascade
