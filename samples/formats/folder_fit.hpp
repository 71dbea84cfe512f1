#pragma once

// How well a folder of pictures agrees with what an annotation says of its picture's place.

#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"

namespace cascade {

struct PictureFolder {
  PictureFolder(const std::filesystem::path& image, const FileTree& tree);

  std::filesystem::path path;  ///< absolute
  std::filesystem::path fromTop;
  Words words;
  Splits splits;
};

struct PlaceClues {
  PlaceClues(const Description& description, const std::filesystem::path& name, const FileTree& tree);

  /// Whether the name leads there as it is written.
  bool leadTo(const PictureFolder& folder) const;

  FormatRole role;
  std::filesystem::path home;  ///< the annotation's folder, absolute
  std::filesystem::path namedFolder;
  std::filesystem::path ownName;  ///< of a file of many pictures
  std::vector<std::string> literalFolders;
  Words ofName;
  Words ofFolders;  ///< those of the name, and of the folder that the annotation is in
  Words hint;
  Words all;  ///< also those of the annotation file's name
  Splits splits;
};

struct FolderFit {
  FolderFit(const PlaceClues& clues, const PictureFolder& candidate);

  int misfit() const { return unexplained + unmet; }

  const PictureFolder* folder;
  bool isNamed;
  int unexplained = 0;             ///< words of the folder that the clues lack
  int unmet = 0;                   ///< words of the clues that the folder lacks
  bool isContradicted = false;     ///< the clues speak of another folder
  std::array<int, 3> strong = {};  ///< these outrank a file's extension and letter case
  std::array<int, 4> weak = {};
};

}  // namespace cascade
