#pragma once

// A whole detector's detector.json. docs/files.md has the format.

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "trainer/model/whole_detector.hpp"

namespace cascade {

/// By the files' names.
using FileHashes = std::map<std::string, std::string>;

struct DetectorRecord {
  WholeDetector detector;  ///< without its cascade, and with only the side and channels of its refiner
  FileHashes hashes;
  bool isEdited = false;  ///< since it was written
};

/// As the manifest and the JSON log have them too.
nlohmann::ordered_json heldOutJson(const std::optional<HeldOutQuality>& heldOut);

/// It keeps to what cv::FileStorage reads, and so has no null.
std::string detectorJson(const WholeDetector& detector, const FileHashes& hashes);

/// Checks every setting, since users edit them.
DetectorRecord readDetectorJson(const std::filesystem::path& path);

}  // namespace cascade
