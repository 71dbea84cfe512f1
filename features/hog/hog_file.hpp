#pragma once

#include <filesystem>

#include "features/base/basic_features.hpp"

namespace cascade {

/// Whether the file starts as one of cv::HOGDescriptor does, and as no cascade does.
bool isHogFile(const std::filesystem::path& file);

/// As HogModel::load, but it must have SVM weights.
HogModel readHogDetector(const std::filesystem::path& file);

/// XML, or YAML if the name of `file` asks for that.
std::string hogFileText(const HogModel& model, const std::filesystem::path& file);

}  // namespace cascade
