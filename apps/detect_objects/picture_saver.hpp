#pragma once

#include <filesystem>
#include <span>

#include "apps/common/output_names.hpp"
#include "samples/io/output_guard.hpp"
#include "trainer/interface/results.hpp"

namespace cascade {

/// Saves crops and marked pictures, named after their images.
class PictureSaver {
 public:
  /// Either folder may be empty, for none. Creates them, and refuses one that holds an input.
  PictureSaver(const ImageSet& set, std::filesystem::path cropFolder, std::filesystem::path drawFolder,
               const OutputGuard& guard);

  /// Safe to call from several threads.
  void save(const Picture& picture, std::span<const Detection> detections) const;

 private:
  void write(const std::filesystem::path& file, const OutputKind& kind, const cv::Mat& image) const;

  const ImageSet& set_;
  const OutputGuard& guard_;
  std::filesystem::path cropFolder_;
  std::filesystem::path drawFolder_;
  OutputNames names_;
};

}  // namespace cascade
