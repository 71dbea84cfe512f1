#pragma once

#include <filesystem>
#include <string>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// Reads a params.xml, and checks it as flags are checked.
ModelParams readParams(const std::filesystem::path& path);

/// Reads a stageN.xml, and checks that its trees are trees over `pool`.
Stage readStage(const std::filesystem::path& path, const FeaturePool& pool);

/// Reads a cascade in the new format or the old one.
FinishedModel readModel(const std::filesystem::path& path);

/// Throws if `path` is a folder of opencv_haartraining's text stages, or one of them.
void refuseHaarTraining(const std::filesystem::path& path);

// The texts of the files that opencv_traincascade writes.

std::string paramsXml(const ModelParams& params);
std::string stageXml(const Stage& stage, size_t number, FeatureType type);
std::string cascadeXml(const FinishedModel& model);

/// The format of OpenCV 1, which `-baseFormatSave` asks for. Haar only.
std::string oldFormatCascadeXml(const FinishedModel& model);

}  // namespace cascade
