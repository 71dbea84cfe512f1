#include "trainer/options/train_options.hpp"

#include "samples/io/errors.hpp"
#include "samples/io/text.hpp"
#include "trainer/model/limits.hpp"

namespace cascade {

void checkOptions(const TrainOptions& options) {
  requireInRange("-numPos", options.positiveCount, 1, mostSamplesPerClass);
  requireInRange("-numNeg", options.negativeCount, 1, mostSamplesPerClass);
  requireInRange("-numStages", options.stageCount, 1);
  checkLimits(options.params);
  checkRecipe(options);
  if (options.checks.any() && options.validation.empty())
    throw UsageError("--robustness, --hog and --leakage need --validate, with the images to check on");
  const auto placeOf = [](const std::filesystem::path& path) { return weakly_canonical(absolute(path)); };
  if (const auto& hog = options.checks.savedHog;
      !hog.empty() && placeOf(hog) == placeOf(options.folder / hog.filename()) &&
      lowerCase(hog.filename().string()).find("hog") == std::string::npos)
    throw UsageError(
        "in -data, the name for --save-hog must have \"hog\" in it, so that it is none of the trainer's");
}

}  // namespace cascade
