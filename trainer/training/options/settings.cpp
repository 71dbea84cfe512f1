#include "trainer/training/options/settings.hpp"

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "trainer/model/limits.hpp"

namespace cascade {

void checkOptions(const TrainingSettings& settings) {
  requireInRange("-numPos", settings.positiveCount, 1, mostSamplesPerClass);
  requireInRange("-numNeg", settings.negativeCount, 1, mostSamplesPerClass);
  requireInRange("-numStages", settings.stageCount, 1);
  requireTrainable(settings.params);
  checkRecipe(settings);
  if (settings.checks.any() && settings.validation.empty())
    throw UsageError("--robustness, --hog and --leakage need --validate, with the images to check on");
  const auto placeOf = [](const std::filesystem::path& path) { return weakly_canonical(absolute(path)); };
  if (const auto& hog = settings.checks.savedHog;
      !hog.empty() && placeOf(hog) == placeOf(settings.folder / hog.filename()) &&
      lowerCase(hog.filename().string()).find("hog") == std::string::npos)
    throw UsageError(
        "in -data, the name for --save-hog must have \"hog\" in it, so that it is none of the trainer's");
}

}  // namespace cascade
