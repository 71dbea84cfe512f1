#pragma once

#include "samples/io/fingerprint.hpp"
#include "samples/windows/negative_stream.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

/// What stageN.xml lacks for a resumed run to equal an uninterrupted one. docs/files.md has the format.
struct Checkpoint {
  StreamPosition nextDraw;
  double acceptanceRatio = 1;
  std::vector<double> leaves;  ///< of all the stage's trees, unrounded
  int threeBandWeight = 2;
  int positiveCount = 0;
  int negativeCount = 0;
  int stageCount = 0;
  double acceptanceRatioBreak = -1;
  uint64_t seed = 0;
  Fingerprint positives;
  Fingerprint backgrounds;
  std::optional<uint64_t> hardNegatives = {};  ///< their hash, or 0 for none; only recipes record it

  bool operator==(const Checkpoint&) const = default;
};

std::string checkpointXml(const Checkpoint& checkpoint);
Checkpoint readCheckpoint(const std::filesystem::path& path);

std::vector<double> leavesOf(const Stage& stage);
/// As far as a stage file can tell.
bool hasLeaves(const Stage& stage, const std::vector<double>& leaves);
/// Puts the unrounded leaves back. False, with no change, if they are not those of this stage.
bool restoreLeaves(Stage& stage, const std::vector<double>& leaves);

}  // namespace cascade
