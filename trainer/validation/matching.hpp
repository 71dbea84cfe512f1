#pragma once

#include "samples/dataset/image_set.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade {

/// The class of an ignored box that excuses detections of every class.
inline constexpr int anyClass = -1;

/// A box as its file has it, neither rounded nor clipped.
struct ExactBox {
  cv::Rect2d box;
  int label = 0;
  double score = 0;      ///< of a detection
  bool isCrowd = false;  ///< of a true box: it is ignored
};

struct Truth {
  std::vector<Rect> objects;
  std::vector<Rect> ignored;  ///< neither to be found nor wrong to find
  /// The class of each of those. Where these are empty, all have class 0.
  std::vector<int> classes = {}, ignoredClasses = {};
  std::vector<ExactBox> exact = {};  ///< every box of the annotation, for COCO's figures
  std::string imageId = {};          ///< in a COCO file

  int classOf(size_t object) const { return classes.empty() ? 0 : classes[object]; }
  /// With all boxes in class 0.
  Truth asOneClass() const;
};

/// The place of `label` among `classes`, in any letter case, or `anyClass`.
int placeOfLabel(std::span<const std::string> classes, const std::string& label);

/// A box in pixels, of one that may be given in shares of the image.
cv::Rect2d exactPixels(const cv::Rect2d& box, bool relative, cv::Size image);

/// Of a negative image, all boxes are ignored. Any other image without annotation is one object. Without
/// `classes`, labels play no part.
Truth truthOf(const ImageEntry& entry, cv::Size image, bool isNegative, std::span<const std::string> classes,
              Findings& findings);

/// Intersection over union.
double overlap(Rect first, Rect second);

/// Whether that share of the box lies in an ignored one of its class.
bool isIgnored(Rect box, const Truth& truth, double leastOverlap, int label = 0);

inline constexpr int matchesNothing = -1;
inline constexpr int matchesIgnored = -2;

/// For each detection, the number of the object that it finds, or one of the values above. In their order,
/// the detections take the free object of their class that they overlap most.
std::vector<int> matchDetections(std::span<const WindowGroup> detections, const Truth& truth,
                                 double leastOverlap);

/// All that is kept of an image.
struct ImageResult {
  Truth truth;
  /// At the laxest setting, with those that a stricter one keeps first. A label is a class of the truth.
  std::vector<WindowGroup> detections;
};

}  // namespace cascade
