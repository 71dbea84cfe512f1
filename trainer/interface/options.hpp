#pragma once

// What callers can ask for. Each member is the programs' flag of that name, which their manual pages explain.
// An empty optional leaves the value to the recipe, the data or the kind of model.

#include "features/cascade/feature_types.hpp"
#include "samples/dataset/dataset.hpp"

namespace cascade {

/// `classic` is the method of opencv_traincascade.
enum class Recipe : uint8_t { classic, fast, balanced, best };
/// DAB, RAB, LB and GAB.
enum class BoostType : uint8_t { discrete, real, logit, gentle };

/// The checks that can follow a validation: docs/validate-cascade.md.
struct CheckOptions {
  bool robustness = false;
  bool hog = false;
  std::filesystem::path hogModel = {}, saveHog = {};
  Dataset leakage = {};  ///< the training images

  bool asksHog() const { return hog || !hogModel.empty() || !saveHog.empty(); }
  bool trainsHog() const { return asksHog() && hogModel.empty(); }
  bool any() const { return robustness || asksHog() || !leakage.empty(); }
};

/// docs/training.md and docs/recipes.md.
struct TrainOptions {
  std::optional<Recipe> recipe = {};  ///< balanced, unless the only positives are those of `vec`
  std::optional<uint64_t> seed = {};
  std::filesystem::path folder = {};  ///< keeps each stage, so that the same call resumes; may be empty
  bool restart = false;
  Dataset negatives = {}, hardNegatives = {}, validate = {};
  CheckOptions checks = {};
  std::filesystem::path extend = {};
  bool noMirror = false, portable = false;
  int maxImageSize = 0;
  bool refiner = false, noRefiner = false;  ///< with neither, all positives but a .vec get one
  std::optional<int> refinerSteps = {};

  // Those of opencv_traincascade. `width`, `height` and `boostType` are its w, h and bt.
  std::filesystem::path vec = {}, bg = {};
  std::optional<int> width = {}, height = {}, numPos = {}, numNeg = {}, numStages = {};
  std::optional<FeatureType> featureType = {};
  std::optional<HaarMode> mode = {};
  std::optional<BoostType> boostType = {};
  std::optional<double> minHitRate = {}, maxFalseAlarmRate = {}, weightTrimRate = {};
  std::optional<int> maxDepth = {}, maxWeakCount = {}, threeBandWeight = {};
  std::optional<double> acceptanceRatioBreakValue = {};
  bool baseFormatSave = false;

  // The numbers that a recipe sets: for the positives, the negatives, and boosting.
  std::optional<double> shift = {}, scale = {}, stretch = {}, rotation = {}, lighting = {}, blur = {},
                        sharpen = {}, noise = {}, clutter = {}, holdOut = {};
  std::optional<int> mine = {}, backgroundFlips = {};
  std::optional<double> backgroundViews = {}, backgroundZoom = {}, negativeOverlap = {};
  std::optional<int> firstStage = {}, stageFeatures = {}, stumpFeatures = {}, stumpSamples = {};
  std::optional<double> maxFeaturesPerWindow = {}, passRate = {}, leastHitRate = {}, earlyHitRate = {},
                        stageGrowth = {}, shrinkage = {}, smoothing = {}, maxRecallLoss = {};
};

/// docs/detect-objects.md.
struct DetectOptions {
  std::optional<double> scaleFactor = {};  ///< 1.1 for a cascade, and 1.05 for HOG
  std::optional<int> minNeighbors = {};    ///< 3 and 2
  cv::Size minSize = {}, maxSize = {};     ///< of a box; 0×0 for no limit

  // Only for whole detectors. Giving `minNeighbors` runs their cascade.xml alone.
  std::optional<int> windows = {};
  std::optional<double> minScore = {}, overlap = {};
  bool noRefiner = false;
  // Only for HOG models.
  std::optional<double> hitThreshold = {};
  std::optional<cv::Size> stride = {}, padding = {};
  std::optional<int> levels = {};
};

/// docs/validate-cascade.md.
struct ValidateOptions {
  DetectOptions detection = {};  ///< for all models, with the defaults of the first
  double iou = 0.5;
  Dataset negatives = {};
  Dataset positives = {};                           ///< only to train HOG on, for its second opinion
  std::vector<std::filesystem::path> results = {};  ///< other detectors' boxes, to score after the models
  std::filesystem::path resultNames = {};           ///< names the classes that those give as numbers
  CheckOptions checks = {};
  std::optional<cv::Size> frameSize = {};
  std::filesystem::path json = {}, report = {};  ///< files to write

  // The gates.
  std::optional<double> minRecall = {}, maxFalsePositives = {};
  std::filesystem::path noWorseThan = {};
};

}  // namespace cascade
