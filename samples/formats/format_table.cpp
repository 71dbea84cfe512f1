#include "samples/formats/format_table.hpp"

#include <fmt/ranges.h>

namespace cascade {
namespace {

template <void (*readOne)(Document&, Reading&)>
void eachFile(std::span<Document> documents, Reading& reading) {
  for (Document& document : documents) {
    readOne(document, reading);
    document.forget();
  }
}

constexpr auto allFormats = std::to_array<Format>({
    {"YOLO", FormatRole::index, isYoloIndex, readYoloIndexes},
    {"list of a split", FormatRole::splitList, isSplitList, readSplitLists},
    {"Pascal VOC", FormatRole::onePicture, isVoc, eachFile<readVoc>},
    {"CVAT XML", FormatRole::manyPictures, isCvat, eachFile<readCvat>},
    {"COCO", FormatRole::manyPictures, isCoco, eachFile<readCoco>},
    {"KITTI", FormatRole::onePicture, isKitti, eachFile<readKitti>},
    {"YOLO", FormatRole::onePicture, isYolo, readYolo},
    {"LabelMe", FormatRole::onePicture, isLabelMe, eachFile<readLabelMe>},
    {"CreateML", FormatRole::manyPictures, isCreateMl, eachFile<readCreateMl>},
    {"dlib XML", FormatRole::manyPictures, isImglab, eachFile<readImglab>},
    {"CSV", FormatRole::manyPictures, isBoxTable, eachFile<readBoxTable>},
    {"Keras", FormatRole::manyPictures, isKeras, eachFile<readKeras>},
    {infoListName, FormatRole::manyPictures, isInfoList, eachFile<readInfoList>},
});

}  // namespace

std::span<const Format> formatTable() { return allFormats; }

std::string namesOfFormats() {
  std::vector<std::string_view> names;
  for (const Format& format : formatTable()) {
    if (format.role == FormatRole::manyPictures || format.role == FormatRole::onePicture)
      names.push_back(format.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

const Format* formatOf(Document& document, const FileTree& tree) {
  const auto* found = std::ranges::find_if(
      allFormats, [&](const Format& format) { return format.recognises(document, tree); });
  return found == allFormats.end() ? nullptr : found;
}

}  // namespace cascade
