#pragma once

#include "trainer/checks/leakage.hpp"
#include "trainer/checks/robustness.hpp"
#include "trainer/checks/second_opinion.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Empty for each check that was not asked for.
struct CheckResults {
  std::vector<Robustness> robustness;
  std::optional<SecondOpinion> hog;
  std::optional<Leakage> leakage;
};

/// Looks at its inputs and outputs when it is made, so that a wrong one shows before any long work.
class Checks {
 public:
  /// It takes `settings.given.checks`, and trains HOG from the positives and negatives. It tells the
  /// runtime's guard of all that it reads, and of the test images.
  Checks(TrainingSettings settings, const ValidationSet& tests, const Runtime& runtime);

  CheckResults run(const ValidationResults& validation, const ValidationSet& set, Runtime runtime) const;

 private:
  CheckResults runEach(const CheckContext& context) const;

  TrainingSettings settings_;
  std::optional<HogModel> loadedHog_;
  ImageSet trainingImages_;
  std::optional<OutputFile> savedHog_;
};

}  // namespace cascade
