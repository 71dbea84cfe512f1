#pragma once

#include "samples/dataset/picture_stream.hpp"
#include "samples/formats/read_dataset.hpp"
#include "trainer/backend/object_detector.hpp"
#include "trainer/validation/matching.hpp"

namespace cascade {

struct ValidationSettings : DetectSettings {
  double leastOverlap = 0.5;
};

/// Annotated images, followed by images without the object.
class ValidationSet {
 public:
  explicit ValidationSet(const Dataset& truth, const Dataset& negatives = {}, ReadRules rules = {});

  const ImageSet& images() const { return images_; }

  using Work = std::function<std::function<void()>(const Picture&, const Truth&)>;

  /// As forEachPicture, but a damaged image is left out as unreadable. Throws if no object is left.
  Findings forEach(const Work& work, const std::stop_token& stop = {}) const;

 private:
  ImageSet images_;
  size_t firstNegative_ = 0;
};

}  // namespace cascade
