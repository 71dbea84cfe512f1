#pragma once

// What `tune` takes and gives: docs/small-board.md.

#include "trainer/interface/options.hpp"

namespace cascade {

/// Every combination of the lists is tried. An empty one is chosen from the model and the objects' sizes.
struct TuneOptions {
  std::vector<double> scaleFactors = {};
  std::vector<cv::Size> minSizes = {}, maxSizes = {};
  std::vector<int> windows = {};       ///< only for a whole detector
  std::vector<int> minNeighbors = {};  ///< with any, a whole detector's cascade.xml is tuned in its place
  std::optional<double> milliseconds = {};  ///< the most that a frame may take
  std::optional<int> pictures = {};         ///< the most to take, at even steps
  double iou = 0.5;
  std::filesystem::path json = {};  ///< a file to write
};

struct TunedSetting {
  DetectOptions options;    ///< for Detector::detect
  double milliseconds = 0;  ///< the median of single frames, without decoding
  double averagePrecision = 0;
  double recall = 0;  ///< these two are of the boxes that `options` give
  double precision = 0;
  bool isDefault = false;   ///< it searches as the model does without options
  bool isUnbeaten = false;  ///< every setting that is as quick has a lower average precision, to three digits
};

struct Tuning {
  std::vector<TunedSetting> settings;  ///< the quickest first
  std::optional<size_t> best;          ///< the most precise of those that are quick enough, if any is
  std::string text = {};               ///< as tune-detector prints it
  std::string json = {};
};

}  // namespace cascade
