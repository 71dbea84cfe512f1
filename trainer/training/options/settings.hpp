#pragma once

#include "features/base/log.hpp"
#include "samples/io/fingerprint.hpp"
#include "samples/windows/crops.hpp"
#include "trainer/interface/events.hpp"
#include "trainer/training/options/recipe.hpp"

namespace cascade {

/// What becomes of an annotated image that serves as a background.
enum class AnnotatedAs : uint8_t { partsWithoutObjects, wholePictures };

/// A run's options as plain values: what the caller gave, and else what the recipe and the data say. The
/// defaults here are those of opencv_traincascade.
struct TrainingSettings {
  TrainOptions given = {};
  Dataset positives = {};    ///< besides `given.vec`
  int positiveCount = 2000;  ///< per stage
  int negativeCount = 1000;
  int stageCount = 20;
  double acceptanceRatioBreak = -1;  ///< off when negative
  uint64_t seed = 0;                 ///< the classic method draws no random numbers
  ModelParams params = {};
  RecipeSettings recipe = {};
  Fit fit = Fit::widen;  ///< how a box becomes a window
  AnnotatedAs annotatedAs = AnnotatedAs::partsWithoutObjects;
  bool augments = false;       ///< a stage paints as many positives as it wants, however few the objects are
  bool choosesLength = false;  ///< the method decides how many stages the model needs
  bool trainsWhole = false;    ///< the run also gives a whole detector
  std::optional<Fingerprint> savedBackgrounds = {};  ///< those of the stage that the run goes on from

  bool isClassic() const { return recipe.name == Recipe::classic; }
  /// Whether the window and the counts may follow the data. With only `vec` and `bg`, the defaults stand.
  bool choosesFromData() const { return !positives.empty() || !given.negatives.empty() || !isClassic(); }
  /// With `given.vec` and `given.bg` first.
  std::vector<std::filesystem::path> positivePaths() const;
  bool isVec(const std::filesystem::path& positivePath) const;
  Dataset negatives() const;
};

/// Throws a UsageError unless the options can be used together.
TrainingSettings settingsFor(const Dataset& positives, const TrainOptions& given);

/// Once the positives are read: fills in what was left to the data. It logs what the classic method chose.
TrainingSettings fittedTo(const Crops& crops, TrainingSettings settings, const Log& log = {});

/// What the classic method takes for `num_neg` when that is left to the data.
int negativeCountFor(size_t positiveCount);

}  // namespace cascade
