#pragma once

#include <filesystem>

#include "trainer/model/finished_model.hpp"

namespace cascade {

/// Reads a params.xml, and checks it as flags are checked.
ModelParams readParams(const std::filesystem::path& path);

/// Reads a stageN.xml, and checks that its trees are trees over `pool`.
Stage readStage(const std::filesystem::path& path, const FeaturePool& pool);

/// Reads a cascade in the new format or the old one.
FinishedModel readModel(const std::filesystem::path& path);

/// Throws if `path` is a folder of opencv_haartraining's text stages, or one of them.
void refuseHaarTraining(const std::filesystem::path& path);

}  // namespace cascade
