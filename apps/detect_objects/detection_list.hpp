#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "samples/dataset/picture_stream.hpp"
#include "trainer/interface/results.hpp"

namespace cascade {

enum class ListFormat : uint8_t { csv, json, info };

/// The text of the results, piece by piece.
class DetectionList {
 public:
  /// An info list's paths are made relative to `folder`, unless that is empty.
  DetectionList(ListFormat format, const ImageSet& set, std::filesystem::path folder);

  std::string opening() const;
  std::string entry(const Picture& picture, std::span<const Detection> detections) const;
  /// What stands before the entry, if it is not the first.
  std::string separator() const;
  std::string closing() const;

 private:
  std::string jsonEntry(const Picture& picture, std::span<const Detection> detections) const;
  std::string infoEntry(const Picture& picture, std::span<const Detection> detections) const;

  ListFormat format_;
  const ImageSet& set_;
  std::filesystem::path folder_;
};

}  // namespace cascade
