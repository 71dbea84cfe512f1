#pragma once

// What the number of stages that each window passes says about a model.

#include "trainer/model/flat_cascade.hpp"
#include "trainer/validation/matching.hpp"

namespace cascade {

/// Past this many windows in an image, grouping is slow and its boxes mean little.
inline constexpr size_t mostGroupedWindows = 10'000;

/// The windows that overlap an object enough to count as finding it.
struct ObjectWindows {
  Depth deepest = skippedWindow;  ///< stays so if there is none
  int passing = 0;
};

class DepthMap {
 public:
  DepthMap(const DetectionPlan& plan, std::span<const Depth> depths, int stageCount)
      : plan_(plan), depths_(depths), stageCount_(stageCount) {}

  /// For each number of stages from 0 to all, the windows that pass so many.
  std::vector<size_t> survivorCounts() const;
  ObjectWindows windowsOn(Rect object, double leastOverlap) const;
  /// As from `windowsOf`, with each one's depth for its margin.
  std::vector<WindowGroup> windowsPassing(int stages) const;

  struct Walks {
    size_t trees = 0;
    size_t features = 0;
  };
  /// What the cascade evaluates on an even sample of the windows.
  Walks sampleWalks(CascadeView cascade, ImageView image) const;

 private:
  const DetectionPlan& plan_;
  std::span<const Depth> depths_;
  int stageCount_;
};

}  // namespace cascade
