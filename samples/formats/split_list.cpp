// Lists that name the pictures of one split: train.txt and the like, and those of Pascal VOC's ImageSets.

#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool isInImageSets(const fs::path& list) {
  const fs::path folder = plainPath(list).parent_path();
  return lowerCase(folder.filename().string()) == "imagesets" ||
         lowerCase(folder.parent_path().filename().string()) == "imagesets";
}

/// VOC has cat_train.txt for each class, with a 1 or a -1 after each name.
bool isOfOneClass(Document& list) {
  return isInImageSets(list.path()) && !list.firstLines().empty() &&
         isAmong(splitWords(list.firstLines().back().text).back(), "1 0 -1") &&
         splitWords(list.firstLines().back().text).size() > 1;
}

std::string splitWordOf(Document& list) {
  const std::string stem = list.stem();
  return isOfOneClass(list) ? stem.substr(stem.rfind('_') + 1) : stem;
}

/// ImageSets has lists for several tasks, and only the best kind that is there counts.
int rankOfList(Document& list) {
  const bool ofOtherTask =
      isAmong(lowerCase(list.path().parent_path().filename().string()), "segmentation layout action");
  return (ofOtherTask ? 2 : 0) + (isOfOneClass(list) ? 1 : 0);
}

/// A picture's label file may follow it on its line.
std::string listedName(std::string_view line) {
  const std::vector<std::string_view> words = splitWords(line, " \t,;");
  const bool isPair = words.size() == 2 && isImageName(portablePath(std::string(words[0]))) &&
                      hasExtension(portablePath(std::string(words[1])), ".xml .txt .json");
  return std::string(isPair ? words[0] : line);
}

}  // namespace

bool isSplitList(Document& document, const FileTree& tree) {
  if (!hasExtension(document.path(), ".txt .list .lst .csv")) return false;
  if (isInImageSets(document.path())) return true;
  if ((!splitsNamedBy(document.stem()).any() && document.stem() != "trainval") ||
      !tree.imagesOfSidecar(document.path()).empty())
    return false;
  const auto namesPicture = [&](const TextLine& line) {
    return !tree.namesakesOf(portablePath(listedName(line.text))).empty();
  };
  const auto hasBoxes = [](const TextLine& line) {
    return countNumbers(splitWords(line.text, " \t,;")) >= 4;
  };
  return std::ranges::any_of(document.firstLines(), namesPicture) &&
         std::ranges::none_of(document.firstLines(), hasBoxes);
}

void readSplitLists(std::span<Document> documents, Reading& reading) {
  const auto exportOf = [](const Document& list) { return plainPath(list.path() / "../.."); };
  std::map<fs::path, int> bestRanks;
  std::set<fs::path> withTrainList;
  for (Document& list : documents) {
    int& best = bestRanks.try_emplace(exportOf(list), INT32_MAX).first->second;
    best = std::min(best, rankOfList(list));
    if (splitsNamedBy(splitWordOf(list)).train) withTrainList.insert(list.path().parent_path());
  }
  for (Document& list : documents) {
    Splits splits = splitsNamedBy(splitWordOf(list));
    splits.train |= splitWordOf(list) == "trainval" && !withTrainList.contains(list.path().parent_path());
    if (!list.isNamed() && (!splits.any() || rankOfList(list) > bestRanks[exportOf(list)])) continue;
    const bool hasMarks = isOfOneClass(list);
    for (const TextLine& line : readTextLines(list.path())) {
      const std::string name = listedName(trimmed(std::string_view(line.text).substr(
          0, hasMarks ? line.text.find_last_of(" \t") : line.text.size())));
      ImageEntry& entry = reading.addNamed(name, list, list.originOf(line)).entry;
      entry.annotated = false;
      entry.splits = splits;
    }
  }
}

}  // namespace cascade
