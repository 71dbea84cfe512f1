#pragma once

#include <compare>
#include <memory>

#include "samples/windows/detection_plan.hpp"
#include "trainer/model/flat_cascade.hpp"

namespace cascade {

/// A window that passes every stage, by its place in a level's grid.
struct WindowHit {
  int level = 0;
  int row = 0;
  int column = 0;
  float margin = 0;  ///< by how much its sum passes the last stage

  auto operator<=>(const WindowHit&) const = default;
};

/// How many stages a window passes, or one of the two values below.
using Depth = int16_t;
inline constexpr Depth flatWindow = -1;  ///< Haar only: too little contrast
inline constexpr Depth skippedWindow = -2;

struct WindowResults {
  std::vector<WindowHit> hits;  ///< in any order
  std::vector<Depth> depths;    ///< of all windows, if asked for
};

enum class Detail : uint8_t { hits, depths };

/// Runs one cascade by the rules of OpenCV's detector. Every device gives the same results.
class WindowDetector {
 public:
  virtual ~WindowDetector() = default;

  /// Any number of threads may call this at once.
  virtual WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) = 0;
};

/// The cascade must have a stage.
using DetectorMaker = std::function<std::unique_ptr<WindowDetector>(const FlatCascade&)>;

std::unique_ptr<WindowDetector> makeCpuDetector(const FlatCascade& cascade);

}  // namespace cascade
