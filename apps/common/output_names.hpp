#pragma once

#include "samples/dataset/picture_stream.hpp"

namespace cascade {

/// Names for what is saved of each picture in a folder.
class OutputNames {
 public:
  OutputNames() = default;
  /// Creates the folders that are named, and refuses one that holds an input.
  OutputNames(const ImageSet& set, const std::vector<std::filesystem::path>& folders);

  /// Without an extension. A video's frames are in a folder of their own.
  std::string stemOf(const Picture& picture) const;

 private:
  std::vector<std::string> stems_;  ///< one for each entry, all different
};

}  // namespace cascade
