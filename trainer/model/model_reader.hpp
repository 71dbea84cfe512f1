#pragma once

#include <filesystem>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// Reads a params.xml, and checks it as flags are checked.
ModelParams readParams(const std::filesystem::path& path);

/// Reads a stageN.xml, and checks that its trees are trees over `pool`.
Stage readStage(const std::filesystem::path& path, const FeaturePool& pool);

}  // namespace cascade
