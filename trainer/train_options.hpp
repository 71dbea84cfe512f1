#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "trainer/model/cascade.hpp"

namespace cascade {

struct TrainOptions {
  std::filesystem::path folder;
  std::filesystem::path vecFile;
  std::filesystem::path backgroundList;
  int positiveCount = 2000;  ///< per stage
  int negativeCount = 1000;
  int stageCount = 20;
  double acceptanceRatioBreak = -1;  ///< off when negative
  bool oldFormat = false;
  bool restart = false;
  uint64_t seed = 0;  ///< the classic method draws no random numbers
  ModelParams params;
  /// The flags that the user gave, so that those which a resumed folder overrides can be reported.
  std::set<std::string> givenFlags;
};

}  // namespace cascade
