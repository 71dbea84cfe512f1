#pragma once

#include "apps/common/output_names.hpp"

namespace cascade {

/// Where image-features writes: one file if `output` has the extension of one, and otherwise a folder.
class ResultFiles {
 public:
  /// `extension` is for a folder's files, and may be empty. `inputs` are not overwritten.
  ResultFiles(const Dataset& set, std::filesystem::path output, std::string extension, bool areImages,
              const std::vector<std::filesystem::path>& inputs);

  /// Safe to call from several threads. Throws std::invalid_argument if the format cannot hold the result.
  void save(const Picture& picture, const cv::Mat& result) const;

 private:
  std::filesystem::path output_;
  std::string extension_;
  bool areImages_;
  std::optional<OutputNames> names_;  ///< for a folder
};

}  // namespace cascade
