#pragma once

// What detection, validation and training give back.

#include <chrono>
#include <cstdint>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cascade {

struct Detection {
  cv::Rect box;
  double score = 0;  ///< higher is surer. A cascade's is `windows` and a fraction; HOG's is `weight`.
  std::string label;
  int windows = 1;    ///< how many were grouped into it: OpenCV's count of neighbours
  double weight = 0;  ///< as OpenCV has it: the best window's sum in the last stage, or its SVM score
};

/// Those of `Figures`, for the boxes with one label.
struct ClassFigures {
  std::string label;
  size_t objects = 0;  ///< without any, the class has no part in the means
  double recall = 0;
  double precision = 0;
  double falsePerImage = 0;
  double averagePrecision = 0;
  double cocoAveragePrecision = 0;
};

/// One detector's main figures. The first three are at its `minScore`, or else the validation's minNeighbors.
struct Figures {
  double recall = 0;
  double precision = 0;
  double falsePerImage = 0;
  double averagePrecision = 0;  ///< with several classes, the mean of theirs
  double meanRecall = 0;
  int bestMinNeighbors = 0;         ///< of a whole detector, for its cascade.xml; 0 for results
  double cocoAveragePrecision = 0;  ///< over overlaps of 0.5 to 0.95
  std::optional<double> minScore = {}, bestMinScore = {};  ///< only of a whole detector, and of results
  std::vector<ClassFigures> classes = {};                  ///< empty unless there are several
  /// Counts of boxes, with a row for each true class and a column for each given one. A last row has those on
  /// the background, and a last column the missed objects.
  std::vector<std::vector<size_t>> confusions = {};
};

/// It has the first model's figures as its own.
struct Validation : Figures {
  std::vector<Figures> models = {};           ///< and after the models, the results
  std::vector<std::string> failedGates = {};  ///< a sentence for each
  std::string text = {};                      ///< all figures, as validate-cascade prints them
  std::string json = {};
};

enum class StopReason : uint8_t {
  allStages,
  targetReached,  ///< negatives pass no more often than all the stages together were to let them
  breakValue,
  noNegatives,  ///< no window of the backgrounds passes
  noPositives,
  noSplit,
  fewNegatives,  ///< these end only recipes
  noGain,
  weakStage,
  budgetSpent,
  recallSpent,
};

using Seconds = std::chrono::duration<double>;

/// A run's wall time by kind of work.
struct Timings {
  Seconds decoding{}, mining{}, evaluation{}, search{}, saving{};
  Seconds refining{};  ///< all of the whole detector's training
};

/// Which model the held-out figures are of.
enum class Measured : uint8_t {
  model,
  trialModel,   ///< since the saved one was trained on the held-out images too
  modelOnSeen,  ///< some of its stages come from elsewhere, and may have been trained on them
};

/// At the assessment's settings.
struct HeldOutQuality {
  size_t objects = 0;
  size_t pictures = 0;   ///< 0 where the objects are crops, which were set in scenes of their own
  double precision = 0;  ///< only with pictures
  double recall = 0;
  double falsePerPicture = 0;
  double averagePrecision = 0;  ///< over all settings of minNeighbors; only with pictures
  Measured measured = Measured::model;
};

enum class Remedy : uint8_t {
  moreObjects,
  moreBackgrounds,
  missingLabels,
  unevenBoxes,
  largerObjects,
  largerBudget,
  lowerHitRate
};

struct Advice {
  Remedy remedy;
  std::string text;
};

/// What a recipe tells its user of the finished model.
struct Assessment {
  std::optional<HeldOutQuality> heldOut;  ///< nothing if too few objects could be held out
  double featuresPerWindow = 0;
  double scaleFactor = 1.1;  ///< these four are the settings to detect with
  int minNeighbors = 3;
  cv::Size minSize, maxSize;
  std::vector<Advice> advice;  ///< what would help most comes first
  std::string flaw;            ///< why the model is of no use, if so; it completes "the model"
};

}  // namespace cascade
