#pragma once

#include <memory>
#include <stop_token>

#include "features/cascade/sample_tables.hpp"
#include "trainer/boosting/gain_bound.hpp"

namespace cascade {

struct alignas(8) WeightedSample {
  uint32_t sample = 0;
  int32_t weight = 0;
};

/// The samples of a tree node with integer weights. Under LogitBoost a sample can pull both ways (see
/// `Pull`), and is then listed twice.
struct ScreenWeights {
  std::vector<WeightedSample> rows;  ///< first the up weights, then the down weights
  size_t upCount = 0;
  GainRule rule;
};

/// A range of feature numbers, counted among the features that a screen has loaded.
struct FeatureRange {
  /// `first` must be a multiple of this, and `end` too unless it is past the last feature.
  static constexpr size_t granule = 256;

  size_t first = 0;
  size_t end = SIZE_MAX;
};

struct FeatureBound {
  int32_t feature = 0;
  float bound = 0;
};

/// The fast first pass of the search for a tree node's best split, on the CPU or a GPU. From histograms of
/// the sample weights, a screen gives every feature an upper bound on its split gain. The host then searches
/// exactly only the few features whose bound could beat the best split so far (see `findBestSplit`). Screens
/// may differ in how tight their bounds are, which changes the time but never the model.
class FeatureScreen {
 public:
  virtual ~FeatureScreen() = default;

  /// Caps the host memory in which the features' codes are cached, from the next `load` on.
  virtual void limitHostMemory(size_t /*bytes*/) {}

  /// Evaluates the features on a stage's samples. `tables` must stay as it is until the next load.
  virtual void load(const SampleTables& tables, const std::stop_token& stop) = 0;

  /// Bounds the gain of each feature in `range`, and returns the favourite: the feature with the best
  /// estimated gain (`GainRange::likely`). All screens return the same favourite.
  virtual int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) = 0;

  /// The features whose bound is at least `floor`, in any order. The last survey must have covered all
  /// features. How loose a bound is may depend on thread timing, so use a bound only to rule its feature out.
  virtual std::vector<FeatureBound> shortlist(float floor) = 0;
};

/// The CPU's screen. It caches codes up to `budgetBytes`, and recomputes the rest in each survey.
std::unique_ptr<FeatureScreen> makeCpuScreen(size_t budgetBytes);

}  // namespace cascade
