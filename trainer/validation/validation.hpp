#pragma once

#include "trainer/validation/confusions.hpp"
#include "trainer/validation/framing.hpp"
#include "trainer/validation/measurements.hpp"

namespace cascade {

struct StageFigures {
  int trees = 0;
  double windowsPerImage = 0;  ///< that pass it
  size_t objectsLost = 0;
  std::optional<Curve> curve;  ///< of the model that ends with it, by neighbour counts
};

struct SizeFigures {
  int leastHeight = 0;
  int endHeight = 0;
  size_t objects = 0;
  size_t found = 0;
};

struct OpenCvCost {
  Size frame;
  int threads = 0;
  double milliseconds = 0;
};

/// Of a part of a whole detector, without regard to labels.
struct PartFigures {
  Part part = Part::whole;
  Curve curve;
  double cocoPrecision = 0;
};

struct ModelFigures {
  Contender contender;
  Measurements measured = {};
  Curve curve = {};
  CocoPrecision coco = {};
  Confusions confusions = {};             ///< only of several classes
  std::vector<StageFigures> stages = {};  ///< only of a cascade
  int bestLength = 0;                     ///< by mean recall
  std::map<Outcome, size_t> outcomes = {};
  std::vector<SizeFigures> sizes = {};
  double featuresPerWindow = 0;
  std::optional<Framing> framing = {};
  std::optional<OpenCvCost> openCv = {};
  std::vector<PartFigures> parts = {};              ///< only of a whole detector
  std::shared_ptr<ModelFigures> cascadeAlone = {};  ///< the same: its cascade.xml through OpenCV's grouping

  /// At its cutoff.
  CurvePoint point() const { return curve.at(contender.cutoff); }
  /// Those that `minNeighbors` and stages belong to.
  const ModelFigures& grouped() const { return cascadeAlone ? *cascadeAlone : *this; }
};

/// The average precision of one model less that of another.
struct Comparison {
  size_t first = 0;
  size_t second = 0;
  double difference = 0;
  Interval interval;
};

struct ValidationResults {
  ValidationSettings options;
  std::string source;
  std::vector<std::string> classes = {};  ///< empty unless several are told apart
  bool mergesClasses = false;             ///< boxes of different labels count as alike
  size_t imageCount = 0;
  size_t objectCount = 0;
  Findings findings = {};
  std::vector<ModelFigures> models = {};
  std::vector<Comparison> comparisons = {};  ///< of every pair, with `first` before `second`
  Size medianImage = {};
  size_t largestImagePixels = 0;
  std::vector<cv::Mat> sampleImages = {};  ///< a few, in grey

  std::vector<std::string> unreadable() const { return unreadableIn(findings); }
  std::vector<std::string> skippedBoxes() const;
  /// The file's name if that tells the model from all others, and otherwise its path.
  std::string labelOf(const ModelFigures& figures) const;
};

/// One pass over the images serves all, whose classes must be assigned. `withPictures` gathers what the HTML
/// report shows.
ValidationResults measureModels(std::span<const Contender> contenders, const ValidationSet& set,
                                const ValidationSettings& options, Runtime& runtime, bool withPictures);

Figures figuresOf(const ModelFigures& model, const ValidationResults& validation);

/// A sentence for each gate that a model fails. With `noWorseThan`, that is the last model, and is not gated.
std::vector<std::string> failedGates(const ValidationResults& validation, const ValidateOptions& gates);

}  // namespace cascade
