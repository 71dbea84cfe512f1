#pragma once

// The formats of annotations. To add one, write its two functions and give it a row in format_table.cpp.

#include "samples/formats/description.hpp"

namespace cascade {

enum class FormatRole : uint8_t {
  index,         ///< decides which pictures belong to the data set, and to which split
  splitList,     ///< says which pictures belong to one split
  manyPictures,  ///< a file has the boxes of any number of pictures
  onePicture,    ///< a file is named after its picture
};

struct Format {
  std::string_view name;
  FormatRole role;
  /// By the content. It throws if the file is too damaged to tell.
  bool (*recognises)(Document&, const FileTree&);
  /// Takes all of a folder's files of this format.
  void (*read)(std::span<Document>, Reading&);
};

inline constexpr std::string_view infoListName = "info list";

/// A file has the first format that recognises it. Of several formats that describe a picture, the first
/// wins.
std::span<const Format> formatTable();
/// Those that hold boxes, for messages.
std::string namesOfFormats();
/// Null if none recognises it.
const Format* formatOf(Document& document, const FileTree& tree);

bool isYoloIndex(Document& document, const FileTree& tree);
void readYoloIndexes(std::span<Document> documents, Reading& reading);
bool isSplitList(Document& document, const FileTree& tree);
void readSplitLists(std::span<Document> documents, Reading& reading);
bool isVoc(Document& document, const FileTree& tree);
void readVoc(Document& document, Reading& reading);
bool isCvat(Document& document, const FileTree& tree);
void readCvat(Document& document, Reading& reading);
bool isCoco(Document& document, const FileTree& tree);
void readCoco(Document& document, Reading& reading);
bool isYolo(Document& document, const FileTree& tree);
void readYolo(std::span<Document> documents, Reading& reading);
bool isKitti(Document& document, const FileTree& tree);
void readKitti(Document& document, Reading& reading);
bool isLabelMe(Document& document, const FileTree& tree);
void readLabelMe(Document& document, Reading& reading);
bool isCreateMl(Document& document, const FileTree& tree);
void readCreateMl(Document& document, Reading& reading);
bool isImglab(Document& document, const FileTree& tree);
void readImglab(Document& document, Reading& reading);
bool isBoxTable(Document& document, const FileTree& tree);
void readBoxTable(Document& document, Reading& reading);
bool isKeras(Document& document, const FileTree& tree);
void readKeras(Document& document, Reading& reading);
bool isInfoList(Document& document, const FileTree& tree);
void readInfoList(Document& document, Reading& reading);

/// Reads a list with one image a line, or an info list: `path count x y width height ...`.
ImageSet readImageList(const std::filesystem::path& path, const ReadSettings& options);

}  // namespace cascade
