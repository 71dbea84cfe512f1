#pragma once

// From ranked windows to detections. The model folder's detect.py does the same.

#include "features/network/network_runner.hpp"
#include "trainer/refiner/crop_pyramid.hpp"
#include "trainer/refiner/scored_boxes.hpp"

namespace cascade {

/// Gives a picture as it is after so many halvings.
using PictureLevels = std::function<PlacedPicture(int)>;

/// A refiner on one picture.
struct Refinement {
  const WholeDetector& model;  ///< of whose refiner only the shape counts
  NetworkRunner& runner;
  cv::Size size;
  PictureLevels levels;

  /// Each box corrected, with its likeliest label and that label's probability. With `bothWays`, the outputs
  /// are averaged with those of the mirror image. A box's logits from an earlier look count for half.
  std::vector<ScoredBox> look(std::span<const ScoredBox> boxes, bool bothWays) const;

  struct FirstLook {
    std::vector<ScoredBox> chosen;
    std::vector<ScoredBox> corrected;   ///< one for each of those
    std::vector<ScoredBox> candidates;  ///< those of `corrected` that deserve a second look
  };
  FirstLook firstLook(Suppression windows, const SearchSettings& search) const;
  /// The detections, the best first.
  std::vector<ScoredBox> secondLook(std::span<const ScoredBox> candidates,
                                    const SearchSettings& search) const;
};

}  // namespace cascade
