#pragma once

#include "samples/dataset/picture_stream.hpp"
#include "samples/formats/read_dataset.hpp"
#include "trainer/backend/object_detector.hpp"
#include "trainer/validation/matching.hpp"

namespace cascade {

struct ValidationSettings : DetectSettings {
  double leastOverlap = 0.5;
};

/// Those of its objects, in alphabetical order. They differ by more than letter case.
std::vector<std::string> labelsInUse(const ImageSet& set);
/// For a message.
std::string listOfLabels(const std::vector<std::string>& labels);

/// Annotated images, followed by images without the object.
class ValidationSet {
 public:
  explicit ValidationSet(const Dataset& truth, const Dataset& negatives = {}, ReadRules rules = {});

  const ImageSet& images() const { return images_; }
  /// Those of the objects to find.
  const std::vector<std::string>& labels() const { return labels_; }
  /// The labels that the user chose.
  const std::vector<std::string>& chosen() const { return chosen_; }

  /// From now on a box is right only with its object's label. `classes` must hold all of `labels`.
  void tellApart(std::vector<std::string> classes);
  /// Empty until then.
  const std::vector<std::string>& classes() const { return classes_; }

  using Work = std::function<std::function<void()>(const Picture&, const Truth&)>;

  /// As forEachPicture, but a damaged image is left out as unreadable. Throws if no object is left.
  Findings forEach(const Work& work, const std::stop_token& stop = {}) const;

 private:
  ImageSet images_;
  size_t firstNegative_ = 0;
  std::vector<std::string> labels_, chosen_, classes_;
};

}  // namespace cascade
