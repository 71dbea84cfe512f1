#include "samples/formats/folder_words.hpp"

#include <algorithm>

#include "samples/io/text.hpp"

namespace cascade {
namespace {

constexpr std::string_view splitWordSeparators = "_-. 0123456789";
constexpr std::string_view trainWords = "train training";
constexpr std::string_view heldOutWords = "val valid validation test testing";

}  // namespace

Splits splitsNamedBy(const std::filesystem::path& path) {
  Splits found;
  for (const std::filesystem::path& part : path) {
    const std::string name = lowerCase(part.string());
    Splits named;
    for (const std::string_view word : splitWords(name, splitWordSeparators))
      named |= {isAmong(word, trainWords), isAmong(word, heldOutWords)};
    if (named.train != named.heldOut) found = named;
  }
  return found;
}

bool hasBareSplitName(const std::filesystem::path& path) {
  return std::any_of(path.begin(), path.end(), [](const std::filesystem::path& part) {
    const std::string name = lowerCase(part.string());
    Words words = distinctiveWords(name);
    std::erase_if(words,
                  [](const std::string& word) { return numberIn(word) || isAmong(word, "instances set"); });
    return splitsNamedBy(name).any() && words.size() == 1;
  });
}

Words distinctiveWords(const std::filesystem::path& path) {
  const std::string text = lowerCase(path.string());
  Words words;
  for (const std::string_view word : splitWords(text, "/_-. ")) {
    if (isAmong(word, imageFolderWords) || isAmong(word, labelFolderWords) ||
        isAmong(word, "data obj main default boxes json txt"))
      continue;
    // So that valid, val and val2017 have a word in common.
    const std::string_view letters = word.substr(0, word.find_first_of("0123456789"));
    const bool namesSplit = isAmong(letters, trainWords) || isAmong(letters, heldOutWords);
    words.emplace(namesSplit ? letters.substr(0, 3) : word);
    if (namesSplit && letters != word) words.emplace(word.substr(letters.size()));
  }
  return words;
}

}  // namespace cascade
