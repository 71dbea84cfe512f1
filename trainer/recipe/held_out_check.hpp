#pragma once

#include "samples/augmentation/sheets.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/backend/backend.hpp"
#include "trainer/method/events.hpp"

namespace cascade {

/// OpenCV's default for minNeighbors.
inline constexpr int usualNeighbours = 3;

/// Measures a model as its user would, with the detector and its grouping, on objects and backgrounds that
/// training did not see. Each object gets a small scene of its own.
class HeldOutCheck {
 public:
  /// `backgrounds` must outlive this.
  HeldOutCheck(const ObjectPainter& painter, const Sheets& backgrounds, uint64_t seed);

  /// Each call's cascade must extend that of the call before: a background that is clear is not scanned
  /// again.
  HeldOutFigures measure(const FlatCascade& cascade, const Backend& backend,
                         const std::stop_token& stop = {});

  /// The `recall` of those figures alone, for any cascade.
  double recallOf(const FlatCascade& cascade, const Backend& backend, const std::stop_token& stop = {}) const;

 private:
  struct Scene {
    WindowSet pixels;
    Rect object;
  };

  /// For each scene, how many windows are grouped on its object.
  std::vector<int> windowsOnObjects(Detector& detector, Size window, const std::stop_token& stop) const;

  std::vector<Scene> scenes_;
  const Sheets& backgrounds_;
  std::vector<uint8_t> clear_;
};

}  // namespace cascade
