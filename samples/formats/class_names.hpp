#pragma once

// The names of classes, for the formats that give a box's class as a number.

#include "samples/formats/description.hpp"

namespace cascade {

/// From the files that the folder has under the usual names, such as classes.txt. They must agree.
ClassNames usualNamesIn(const std::filesystem::path& folder);

class ClassNameFinder {
 public:
  explicit ClassNameFinder(Reading& reading);

  /// From the data set's index, or else from the nearest file of names. Throws if that could be one of
  /// several.
  const ClassNames& namesFor(const std::filesystem::path& labelFile);

 private:
  ClassNames find(const std::filesystem::path& labelFile) const;

  Reading& reading_;
  std::vector<std::filesystem::path> files_;  ///< that may name classes
  std::multimap<std::filesystem::path, std::filesystem::path> filesByFolder_;
  std::map<std::filesystem::path, ClassNames> ofFolder_;
};

}  // namespace cascade
