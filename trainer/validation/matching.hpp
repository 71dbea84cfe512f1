#pragma once

#include "samples/dataset/image_set.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade {

struct Truth {
  std::vector<Rect> objects;
  std::vector<Rect> ignored;  ///< neither to be found nor wrong to find
};

/// Of a negative image, all boxes are ignored. Any other image without annotation is one object.
Truth truthOf(const ImageEntry& entry, cv::Size image, bool isNegative, Findings& findings);

/// Intersection over union.
double overlap(Rect first, Rect second);

/// Whether that share of the box lies in an ignored one.
bool isIgnored(Rect box, const Truth& truth, double leastOverlap);

inline constexpr int matchesNothing = -1;
inline constexpr int matchesIgnored = -2;

/// For each detection, the number of the object that it finds, or one of the values above. In their order,
/// the detections take the free object that they overlap most.
std::vector<int> matchDetections(std::span<const WindowGroup> detections, const Truth& truth,
                                 double leastOverlap);

/// All that is kept of an image.
struct ImageResult {
  Truth truth;
  std::vector<WindowGroup> detections;  ///< at minNeighbors 1, those of most windows first
};

}  // namespace cascade
