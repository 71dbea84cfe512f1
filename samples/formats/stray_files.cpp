#include "samples/formats/stray_files.hpp"

#include <climits>
#include <functional>

#include "samples/formats/description.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

using IsDescribed = std::function<bool(const fs::path&)>;

/// The text between two marks of any format: a cell, a value, a tag or a line.
struct TextField {
  size_t numbers = 0;                         ///< none if they stand among words, as in a caption
  size_t words = 0;                           ///< that are neither numbers nor pictures
  const FileTree::Paths* pictures = nullptr;  ///< those that it may name
  bool hasExtension = false;                  ///< so that it is no word that a picture is called by chance
};

TextField scanField(std::string_view text, const FileTree& tree) {
  TextField field;
  const auto names = [&](std::string_view spelling) {
    if (spelling.size() > PATH_MAX || (numberIn(spelling) && !spelling.starts_with("00"))) return false;
    const fs::path name = portablePath(std::string(spelling));
    if (tree.namesakesOf(name).empty()) return false;
    field.pictures = &tree.namesakesOf(name);
    field.hasExtension = isImageName(name);
    return true;
  };
  std::vector<std::string_view> words = splitWords(text, " ");
  // A name may hold spaces.
  const auto last = std::ranges::find_if(words, [](std::string_view word) { return isImageName(word); });
  if (last != words.end() && names({words.front().begin(), last->end()}))
    words.erase(words.begin(), last + 1);
  for (const std::string_view word : words) {
    if (field.pictures != nullptr || !names(word)) ++(numberIn(word) ? field.numbers : field.words);
  }
  if (field.numbers <= field.words) field.numbers = 0;
  return field;
}

std::vector<TextField> scanFields(std::string text, const FileTree& tree) {
  // So that UTF-16 shows its words too.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) std::erase(text.erase(0, 2), '\0');
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::vector<TextField> fields;
  if (text.find('\0') != std::string::npos) return fields;
  for (const std::string_view piece : splitWords(text, "\"',:;=|<>[]{}\t\r\n")) {
    if (trimmed(piece).empty()) continue;
    fields.push_back(scanField(piece, tree));
    // Brackets hold coordinates, but are also part of names such as "a (2).jpg".
    if (fields.back().pictures != nullptr || piece.find_first_of("()") == std::string_view::npos) continue;
    fields.pop_back();
    for (const std::string_view part : splitWords(piece, "()")) fields.push_back(scanField(part, tree));
  }
  return fields;
}

size_t numbersAmong(std::span<const TextField> fields) {
  size_t count = 0;
  for (const TextField& field : fields) count += field.numbers;
  return count;
}

/// The first picture without annotation that the text names beside numbers.
fs::path pictureBesideNumbers(std::span<const TextField> fields, const IsDescribed& isDescribed) {
  constexpr size_t reach = 40;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].pictures == nullptr || std::ranges::any_of(*fields[i].pictures, isDescribed)) continue;
    const size_t first = i - std::min(i, reach);
    if (numbersAmong(fields.subspan(first, std::min(fields.size(), i + reach) - first)) >=
        (fields[i].hasExtension ? 1 : 4))
      return fields[i].pictures->front();
  }
  return {};
}

/// The picture that the file is named after, as a.json and gt_a.txt are after a.png, if that has no
/// annotation.
fs::path pictureInName(const fs::path& file, const FileTree& tree, const IsDescribed& isDescribed) {
  const std::string stem = file.stem().string();
  for (const std::string& name :
       {stem, stem.substr(stem.find_first_of("_-.") + 1), stem.substr(0, stem.find_last_of("_-."))}) {
    const FileTree::Paths& pictures = tree.namesakesOf(name);
    if (!pictures.empty()) return std::ranges::any_of(pictures, isDescribed) ? fs::path() : pictures.front();
  }
  return {};
}

bool isCalledAnnotations(const Document& document) {
  const std::string stem = document.stem();
  return std::ranges::any_of(splitWords(stem, "_-. "), [](std::string_view word) {
    return isAmong(
        word, "gt groundtruth truth annotation annotations anno annos labels boxes bboxes bbox instances");
  });
}

}  // namespace

bool mayHoldAnnotations(const fs::path& file) {
  return !file.native().ends_with('~') &&
         !hasExtension(
             file,
             ".md .rst .html .htm .pdf .log .out .py .ipynb .sh .bat .js .ts .cpp .m .cfg .ini .xmp .aae "
             ".srt .md5 .sha256 .bak .old .orig .tmp .vec .cache");
}

void refuseIfAnnotation(Document& stray, const std::string& damage, const FileTree& tree,
                        const std::set<fs::path>& described) {
  const IsDescribed isDescribed = [&](const fs::path& image) {
    return described.contains(tree.keyOf(image));
  };
  const std::vector<TextField> fields = scanFields(stray.start(), tree);
  const size_t numbers = numbersAmong(fields);
  const fs::path namesake = pictureInName(stray.path(), tree, isDescribed);
  const fs::path named = pictureBesideNumbers(fields, isDescribed);
  if (!damage.empty()) {
    const bool hasKeys =
        stray.start().find("annotation") != std::string::npos || mayHoldYoloSettings(stray.path());
    if (!named.empty() || !namesake.empty() || hasKeys || isCalledAnnotations(stray))
      throw Error("{}", damage);
    return;
  }
  const bool onlyNumbers =
      std::ranges::all_of(fields, [](const TextField& field) { return field.words == 0; });
  // Other folders have calibrations and the like for each picture.
  const bool isSidecar = !namesake.empty() && (numbers >= 4 || (numbers >= 2 && onlyNumbers)) &&
                         (described.empty() || namesake.parent_path() == stray.path().parent_path());
  const bool isOpaque = hasExtension(stray.path(), ".xlsx .xls .ods .mat .tfrecord .record .parquet");
  std::string evidence;
  if (!named.empty()) {
    evidence = fmt::format("names {} beside numbers", named.string());
  } else if (isSidecar) {
    evidence = fmt::format("holds numbers for {}", namesake.string());
  } else if (described.empty() && (isOpaque || (numbers >= 4 && isCalledAnnotations(stray)))) {
    evidence = "may hold the boxes of these pictures";
  } else {
    return;
  }
  for (const OutputKind* kind : {&outputs::textLog, &outputs::jsonLog, &outputs::figures}) {
    if (wasWrittenAs(stray.path(), *kind)) return;
  }
  const bool isUtf16 = stray.start().starts_with("\xFF\xFE") || stray.start().starts_with("\xFE\xFF");
  throw Error("{} {}, but {}. If it has no boxes, move it away, or name the pictures themselves",
              stray.path().string(), evidence,
              isUtf16 ? "is UTF-16 text. Save it as UTF-8"
                      : fmt::format("is in none of the formats that are read ({}). Convert it to one",
                                    namesOfFormats()));
}

}  // namespace cascade
