#pragma once

#include <set>

#include "samples/dataset/picture_stream.hpp"

namespace cascade {

/// Labelling tools want one flat folder, and names that can stand in XML, JSON and lists.
enum class Naming : uint8_t { asInput, forLabelling };

/// Names for what is saved of each picture in a folder.
class OutputNames {
 public:
  OutputNames() = default;
  /// Creates the folders that are named, and refuses one that holds an input.
  OutputNames(const ImageSet& set, const std::vector<std::filesystem::path>& folders,
              Naming naming = Naming::asInput);

  /// Without an extension. A video's frames are in a folder of their own, unless they are for labelling.
  std::string stemOf(const Picture& picture) const;
  /// Whether `stem` is a picture's, or can be that of a frame for labelling.
  bool mayGive(const std::string& stem) const;

 private:
  Naming naming_ = Naming::asInput;
  std::vector<std::string> stems_;  ///< one for each entry, all different
  std::set<std::string> taken_;     ///< those, in lower case
  std::set<std::string> videos_;    ///< those of videos
};

}  // namespace cascade
