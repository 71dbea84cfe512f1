#pragma once

#include "trainer/detection/detection_model.hpp"
#include "trainer/interface/tuning.hpp"

namespace cascade {

/// What the figures of a tuning were measured with.
struct TuningConditions {
  const DetectionModel& model;
  const TuneOptions& options;
  std::string device;
  size_t pictures = 0;
  size_t objects = 0;
  cv::Size frame = {};  ///< the median of those that were timed
};

std::string tuningText(const Tuning& tuning, const TuningConditions& conditions);
/// docs/small-board.md lists the keys, which scripts rely on.
std::string tuningJson(const Tuning& tuning, const TuningConditions& conditions);

}  // namespace cascade
