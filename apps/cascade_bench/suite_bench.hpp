#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cascade {

struct SuiteOptions {
  std::filesystem::path folder;  ///< each folder in it with a train.dat and a test.dat is a set
  std::vector<std::string> recipes{"balanced"};
  int seeds = 1;
  int pictureStep = 1;  ///< every so many of a set's training pictures are used
  std::string device;
  int threads = -1;
  std::vector<std::string> trainerFlags;
};

/// Trains on every set with train-cascade, scores the model with validate-cascade, and prints a table.
void benchSuite(const SuiteOptions& options);

}  // namespace cascade
