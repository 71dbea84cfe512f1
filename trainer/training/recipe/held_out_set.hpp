#pragma once

#include "samples/augmentation/sheets.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/interface/events.hpp"
#include "trainer/validation/curve.hpp"

namespace cascade {

/// What the detector made of the held-out images.
struct HeldOutResults {
  std::vector<ImageResult> images;
  double pictureCount = 0;  ///< or, for crops, the backgrounds' area in pictures of about 512×512
  double leastOverlap = 0;  ///< for a detection to count as its object's

  Curve curve() const;
  /// Recall and false positives at OpenCV's default settings, and the mean recall.
  HeldOutFigures figures() const;
  /// For comparing models: the mean of average precision and mean recall.
  double score() const;
};

/// Measures a model as its user would, with the detector and its grouping, on images that training did not
/// see.
class HeldOutSet {
 public:
  /// On these annotated pictures of the store, which must outlive this.
  HeldOutSet(const ImageStore& store, const std::vector<size_t>& pictures, double leastOverlap);
  /// For crops: the painter pastes each object into small synthetic scenes, and false alarms are counted on
  /// these backgrounds.
  HeldOutSet(const ObjectPainter& painter, const ImageStore& store, const std::vector<size_t>& backgrounds,
             uint64_t windowBudget, uint64_t seed);

  size_t objectCount() const { return objectCount_; }
  bool hasRealPictures() const { return !backgrounds_; }

  /// Measures a cascade that extends that of the call before, by looking only at the windows that passed
  /// then.
  HeldOutResults measureFurther(const FlatCascade& cascade, const CascadeEngines& engines,
                                const std::stop_token& stop = {});
  /// For any cascade.
  HeldOutResults measure(const FlatCascade& cascade, const PyramidOptions& pyramid,
                         const CascadeEngines& engines, const std::stop_token& stop = {}) const;
  /// The recall at OpenCV's default settings. It looks at no background.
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
  HeldOutResults measureFirstImages(size_t count, const FlatCascade& cascade, const PyramidOptions& pyramid,
                                    const CascadeEngines& engines, const std::stop_token& stop) const;

  std::shared_ptr<Sheets> backgrounds_;
  std::vector<TestImage> images_;  ///< the backgrounds come last
  std::vector<Survivors> survivors_;
  size_t objectCount_ = 0;
  double pictureCount_ = 0;
  double leastOverlap_;
};

}  // namespace cascade
