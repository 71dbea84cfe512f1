#pragma once

// The texts of the files that opencv_traincascade writes.

#include <string>

#include "trainer/model/finished_model.hpp"

namespace cascade {

std::string paramsXml(const ModelParams& params);
std::string stageXml(const Stage& stage, size_t number, FeatureType type);
std::string cascadeXml(const FinishedModel& model);

/// The format of OpenCV 1, which `-baseFormatSave` asks for. Haar only.
std::string oldFormatCascadeXml(const FinishedModel& model);

}  // namespace cascade
