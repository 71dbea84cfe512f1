#pragma once

// How OpenCV's detectors turn overlapping windows into detections.

#include <cstdint>
#include <span>
#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

struct BoxGroup {
  Rect box;                     ///< the mean
  std::vector<size_t> members;  ///< ascending
};

/// The cascade detector averages in f32, and HOG in f64.
enum class MeanIn : uint8_t { f32, f64 };

/// The groups of more than `threshold` similar boxes that lie in no stronger group, in the order of their
/// first members. The boxes must be one window at several scales.
std::vector<BoxGroup> groupBoxes(std::span<const Rect> boxes, int threshold, MeanIn precision);

}  // namespace cascade
