#pragma once

#include "samples/augmentation/sheets.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/training/method/events.hpp"
#include "trainer/validation/curve.hpp"

namespace cascade {

/// What the detector made of the held-out images.
struct HeldOutResults {
  std::vector<ImageResult> images;
  double pictureCount = 0;  ///< of backgrounds, how many of about 512×512 they are worth
  double leastOverlap = 0;  ///< for a detection to count as its object's

  Curve curve() const;
  /// At OpenCV's default settings.
  HeldOutFigures figures() const;
  /// From 0 to 1, for comparing models. Unlike either of its parts, it does not favour finding much or erring
  /// little.
  double score() const;
};

/// Measures a model as its user would, with the detector and its grouping, on images that training did not
/// see.
class HeldOutSet {
 public:
  /// On these annotated pictures of the store, which must outlive this.
  HeldOutSet(const ImageStore& store, const std::vector<size_t>& pictures, double leastOverlap);
  /// For crops: each of the painter's objects gets small scenes of its own, and false alarms are counted on
  /// these backgrounds.
  HeldOutSet(const ObjectPainter& painter, const ImageStore& store, const std::vector<size_t>& backgrounds,
             uint64_t windowBudget, uint64_t seed);

  size_t objectCount() const { return objectCount_; }
  bool hasRealPictures() const { return !backgrounds_; }

  /// Each call's cascade must extend that of the call before: only the windows that passed then are looked
  /// at.
  HeldOutResults follow(const FlatCascade& cascade, const CascadeEngines& engines,
                        const std::stop_token& stop = {});
  /// For any cascade.
  HeldOutResults measure(const FlatCascade& cascade, const PyramidOptions& pyramid,
                         const CascadeEngines& engines, const std::stop_token& stop = {}) const;
  /// At OpenCV's default settings. It looks at no background.
  double recallOf(const FlatCascade& cascade, const CascadeEngines& engines,
                  const std::stop_token& stop = {}) const;

 private:
  struct TestImage {
    std::function<Image()> load;
    Size size;
    Truth truth;
    double scale = 1;                             ///< by which it was shrunk
    std::function<bool(Rect)> countsWindow = {};  ///< all do if it is empty
  };
  /// The windows of an image that pass the first stages.
  struct Survivors {
    std::vector<WindowHit> hits;
    WindowSet pixels;
    int stages = 0;  ///< 0 if they are not known
  };

  static ImageResult resultOf(const TestImage& image, std::vector<WindowHit> hits, const DetectionPlan& plan);
  HeldOutResults measureFirst(size_t count, const FlatCascade& cascade, const PyramidOptions& pyramid,
                              const CascadeEngines& engines, const std::stop_token& stop) const;

  std::shared_ptr<Sheets> backgrounds_;
  std::vector<TestImage> images_;  ///< the backgrounds come last
  std::vector<Survivors> survivors_;
  size_t objectCount_ = 0;
  double pictureCount_ = 0;
  double leastOverlap_;
};

}  // namespace cascade
