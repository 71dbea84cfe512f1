#include "samples/formats/folder_words.hpp"

#include "features/base/text.hpp"

namespace cascade {
namespace {

constexpr std::string_view wordSeparators = "_-. 0123456789";

/// It takes testset and voctest too.
Splits splitsOfWord(std::string_view word) {
  if (word.starts_with("voc")) word.remove_prefix(3);
  for (const std::string_view ending : {"set", "data"}) {
    if (word.ends_with(ending)) word.remove_suffix(ending.size());
  }
  return {isAmong(word, "train training"),
          isAmong(word, "val valid validation test testing eval evaluation")};
}

/// None for a name that has both, such as train_test_split.
Splits splitsOfName(const std::filesystem::path& part) {
  const std::string name = lowerCase(part.string());
  Splits named;
  for (const std::string_view word : splitWords(name, wordSeparators)) named |= splitsOfWord(word);
  return named.train == named.heldOut ? Splits() : named;
}

bool isBareSplitName(const std::filesystem::path& part) {
  if (!splitsOfName(part).any()) return false;
  Words words = distinctiveWords(part);
  std::erase_if(
      words, [](const std::string& word) { return numberIn(word) || isAmong(word, "instances set list"); });
  return words.size() == 1;
}

}  // namespace

bool hasFolderWord(const std::filesystem::path& folder, std::string_view words) {
  const std::string name = lowerCase(folder.filename().string());
  return std::ranges::any_of(splitWords(name, wordSeparators),
                             [&](std::string_view word) { return isAmong(word, words); });
}

Splits splitsNamedBy(const std::filesystem::path& path) {
  Splits bare;
  Splits last;
  for (const std::filesystem::path& part : path) {
    const Splits named = splitsOfName(part);
    if (named.any()) last = named;
    if (isBareSplitName(part)) bare |= named;
  }
  return bare.any() ? Splits{!bare.heldOut, bare.heldOut} : last;
}

bool hasBareSplitName(const std::filesystem::path& path) {
  return std::any_of(path.begin(), path.end(), isBareSplitName);
}

Words distinctiveWords(const std::filesystem::path& path) {
  const std::string text = lowerCase(path.string());
  Words words;
  for (const std::string_view word : splitWords(text, "/_-. ")) {
    if (isAmong(word, imageFolderWords) || isAmong(word, labelFolderWords) ||
        isAmong(word, "data obj main default txt export voc pascal coco yolo darknet kitti labelme cvat"))
      continue;
    // So that valid, val and val2017 have a word in common.
    const std::string_view letters = word.substr(0, word.find_first_of("0123456789"));
    const bool namesSplit = isAmong(letters, "train training val valid validation test testing");
    words.emplace(namesSplit ? letters.substr(0, 3) : word);
    if (namesSplit && letters != word) words.emplace(word.substr(letters.size()));
  }
  return words;
}

}  // namespace cascade
