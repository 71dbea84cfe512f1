#pragma once

// The negative stream is the order in which opencv_traincascade takes windows from the backgrounds. A visit
// slides a window over one image's pyramid, and a pass visits every image. Each pass shifts the windows by
// one pixel, and after a cycle of the window's width × height passes the stream repeats. The order does not
// depend on the model, so any stretch of it can be scanned in parallel.

#include <compare>
#include <cstdint>
#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

/// The windows of one visit at one scale, row by row from (x, y), half a window apart.
struct VisitLevel {
  Size size;
  int x = 0;
  int y = 0;
  int columns = 0;
  int rows = 0;
  uint32_t firstOrdinal = 0;  ///< how many windows of the visit come before these

  uint32_t endOrdinal() const { return firstOrdinal + columns * rows; }
};

inline Size streamStep(Size window) { return {window.width / 2, window.height / 2}; }

/// Lists an image's pyramid levels for one shift, coarsest first. There are none if the image is too small.
void listVisitLevels(Size image, Size window, uint64_t shift, std::vector<VisitLevel>& levels);

struct StreamPosition {
  uint64_t visit = 0;    ///< pass · image count + image
  uint32_t ordinal = 0;  ///< among the windows of that visit

  auto operator<=>(const StreamPosition&) const = default;
};

/// Where a window's pixels come from.
struct WindowPlace {
  uint32_t image = 0;
  int levelWidth = 0;
  int levelHeight = 0;
  int x = 0;
  int y = 0;

  auto operator<=>(const WindowPlace&) const = default;
};

/// The window with this ordinal among a visit's levels. Its `image` is 0.
WindowPlace placeInVisit(const std::vector<VisitLevel>& levels, Size window, uint32_t ordinal);

/// How many different windows a whole cycle takes from an image of this size.
uint64_t distinctWindowCount(Size image, Size window);

class NegativeStream {
 public:
  /// At least one image must hold the window.
  NegativeStream(std::vector<Size> images, Size window);

  Size window() const { return window_; }
  size_t imageCount() const { return images_.size(); }
  Size imageSize(size_t image) const { return images_[image]; }

  uint64_t visitsPerCycle() const { return window_.area() * images_.size(); }
  uint64_t windowsPerCycle() const { return passStarts_.back(); }
  uint64_t windowsPerPass() const { return windowsPerCycle() / window_.area(); }

  /// The list's last image is always one shift ahead of the others.
  uint64_t shiftOf(uint64_t visit) const { return (visit + 1) / images_.size() % window_.area(); }

  /// How many windows come before `position`. Takes time in proportion to the image count.
  uint64_t indexOf(StreamPosition position) const;
  /// The inverse of indexOf.
  StreamPosition positionAt(uint64_t index) const;

  WindowPlace placeOf(StreamPosition position) const;

 private:
  uint32_t windowsIn(uint64_t visit, std::vector<VisitLevel>& scratch) const;

  std::vector<Size> images_;
  Size window_;
  std::vector<uint64_t> passStarts_;  ///< for the passes of one cycle, with the total last
};

}  // namespace cascade
