#pragma once

#include <filesystem>

#include "trainer/model/flat_cascade.hpp"

namespace cascade {

/// Reads a cascade in either format, or the one in a training folder. Throws unless a Detector can run it.
FinishedModel readRunnableModel(const std::filesystem::path& path);
inline FlatCascade readDetectionModel(const std::filesystem::path& path) {
  return FlatCascade(readRunnableModel(path));
}

/// The file that `path` stands for: itself, or the model in that training folder.
std::filesystem::path modelFileAt(const std::filesystem::path& path);

}  // namespace cascade
