#pragma once

#include <opencv2/core/mat.hpp>

#include "apps/common/output_names.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {

/// Where image-features writes: one file if `output` has the extension of one, and otherwise a folder.
class ResultFiles {
 public:
  /// `extension` is for a folder's files, and may be empty.
  ResultFiles(const ImageSet& set, std::filesystem::path output, std::string extension, bool areImages,
              OutputGuard& guard);

  /// Safe to call from several threads. Throws std::invalid_argument if the format cannot hold the result.
  void save(const Picture& picture, const cv::Mat& result) const;

 private:
  const OutputGuard& guard_;
  std::filesystem::path output_;
  std::string extension_;
  bool areImages_;
  std::optional<OutputNames> names_;  ///< for a folder
};

}  // namespace cascade
