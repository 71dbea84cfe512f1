#include "samples/formats/stray_files.hpp"

#include <climits>

#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// The text between two marks of any format: a cell, a value, a tag or a line.
struct TextField {
  size_t numbers = 0;                         ///< none if they stand among words, as in a caption
  size_t words = 0;                           ///< that are neither numbers nor pictures
  const FileTree::Paths* pictures = nullptr;  ///< those that it may name
  bool isCoordinateKey = false;
  bool hasExtension = false;  ///< so that it is no word that a picture is called by chance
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
  field.isCoordinateKey =
      !words.empty() && isAmong(lowerCase(words.back()), "x x0 x1 cx left box boxes points polygon rect");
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
  const bool isUtf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  text.erase(0, isUtf16 ? 2 : (text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  std::vector<TextField> fields;
  // So that UTF-16 shows its words too, as does text with a few zero bytes. Binary files have more.
  constexpr size_t bytesPerStrayZero = 50;
  const auto isControl = [](unsigned char letter) { return letter < '\t'; };
  if (!isUtf16 && bytesPerStrayZero * std::ranges::count_if(text, isControl) > text.size()) return fields;
  std::erase(text, '\0');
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

/// The first of several namesakes that lacks boxes, unless another has them.
fs::path lackingBoxes(const FileTree::Paths& namesakes, const StrayContext& context) {
  const auto found = std::ranges::find_if(namesakes, context.lacksBoxes);
  const bool isClear = !context.hasAnnotations || std::ranges::all_of(namesakes, context.lacksBoxes);
  return found != namesakes.end() && isClear ? *found : fs::path();
}

/// The first picture that lacks boxes, and that the text names beside numbers.
fs::path pictureBesideNumbers(std::span<const TextField> fields, const StrayContext& context) {
  constexpr size_t reach = 40;
  for (size_t i = 0; i < fields.size(); ++i) {
    fs::path picture = fields[i].pictures == nullptr ? "" : lackingBoxes(*fields[i].pictures, context);
    const size_t first = i - std::min(i, reach);
    if (!picture.empty() && numbersAmong(fields.subspan(first, std::min(fields.size(), i + reach) - first)) >=
                                (fields[i].hasExtension ? 1 : 4))
      return picture;
  }
  return {};
}

/// The picture that the file is named after, as a.json and gt_a.txt are after a.png, if that lacks boxes.
fs::path pictureInName(const fs::path& file, const StrayContext& context) {
  const std::string stem = file.stem().string();
  for (const std::string& name :
       {stem, stem.substr(stem.find_first_of("_-.") + 1), stem.substr(0, stem.find_last_of("_-."))}) {
    const FileTree::Paths& pictures = context.tree.namesakesOf(name);
    if (!pictures.empty()) return lackingBoxes(pictures, context);
  }
  return {};
}

bool hasBoxKeys(Document& document) {
  const std::string lower = lowerCase(document.start());
  return std::ranges::any_of(
             splitWords(lower, "\"',:;=|<>[]{}()/ \t\r\n0123456789"),
             [](std::string_view word) {
               return isAmong(
                   word,
                   "bbox bboxes bndbox xmin x_min boundingbox bounding_box rectanglelabels polygonlabels");
             }) ||
         lower.find("<loc0") != std::string::npos;
}

/// Tells coordinates from the dates, sizes and places that photo libraries keep beside each picture.
bool holdsGeometry(Document& sidecar, std::span<const TextField> fields) {
  size_t inARow = 0;
  for (const TextField& field : fields) {
    inARow = field.numbers > 0 ? inARow + field.numbers : 0;
    if (inARow >= 4) return true;
  }
  const auto isCoordinate = [](const TextField& key, const TextField& value) {
    return key.isCoordinateKey && value.numbers > 0;
  };
  const size_t numbers = numbersAmong(fields);
  const bool hasOnlyNumbers =
      std::ranges::all_of(fields, [](const TextField& field) { return field.words == 0; });
  return numbers >= 2 && (hasOnlyNumbers || hasBoxKeys(sidecar) ||
                          std::ranges::adjacent_find(fields, isCoordinate) != fields.end());
}

/// Why a file that names no picture may still be a whole set's annotations. Empty if it is not.
std::string suspicionOf(Document& stray, std::span<const TextField> fields) {
  if (trimmed(stray.start()).empty()) {
    const bool isOfAFormat =
        hasExtension(stray.path(), ".json .xml .csv .dat .lst .info") || stray.stem() == "info";
    return isOfAFormat || isCalledAnnotations(stray) ? "is empty, as a failed export of boxes would be" : "";
  }
  const bool isOpaque = hasExtension(stray.path(), ".xlsx .xls .ods .mat .tfrecord .record .parquet");
  return isOpaque || (!fields.empty() && hasBoxKeys(stray)) ||
                 (numbersAmong(fields) >= 4 && isCalledAnnotations(stray))
             ? "may hold the boxes of these pictures"
             : "";
}

}  // namespace

bool isCalledAnnotations(const Document& document) {
  const std::string stem = document.stem();
  return std::ranges::any_of(splitWords(stem, "_-. "), [](std::string_view word) {
    return isAmong(
        word, "gt groundtruth truth annotation annotations anno annos labels boxes bboxes bbox instances");
  });
}

bool mayHoldAnnotations(const fs::path& file) {
  return !file.native().ends_with('~') &&
         !hasExtension(file,
                       ".md .rst .html .htm .pdf .log .out .py .ipynb .sh .bat .js .ts .cpp .m .cfg .ini "
                       ".xmp .aae .srt .md5 .sha256 .bak .old .orig .tmp .vec .cache");
}

void refuseIfAnnotation(Document& stray, const std::string& damage, const StrayContext& context) {
  const std::vector<TextField> fields = scanFields(stray.start(), context.tree);
  const fs::path namesake = pictureInName(stray.path(), context);
  const bool isSidecar = !context.tree.imagesOfSidecar(stray.path()).empty();
  // A picture's own file names it, whatever else it holds.
  const fs::path named = isSidecar ? "" : pictureBesideNumbers(fields, context);
  const std::string suspicion = context.hasAnnotations || isSidecar ? "" : suspicionOf(stray, fields);
  if (!damage.empty()) {
    const bool hasKeys =
        stray.start().find("annotation") != std::string::npos || mayHoldYoloSettings(stray.path());
    if (!named.empty() || !namesake.empty() || !suspicion.empty() || hasKeys || isCalledAnnotations(stray))
      throw Error("{}", damage);
    return;
  }
  std::string evidence = suspicion;
  // Other folders have calibrations and the like for each picture.
  if (!namesake.empty() && holdsGeometry(stray, fields) &&
      (!context.hasAnnotations || namesake.parent_path() == stray.path().parent_path()))
    evidence = fmt::format("holds coordinates for {}", namesake.string());
  if (!named.empty()) evidence = fmt::format("names {} beside numbers", named.string());
  if (evidence.empty()) return;
  for (const OutputKind* kind : {&outputs::textLog, &outputs::jsonLog, &outputs::figures}) {
    if (wasWrittenAs(stray.path(), *kind)) return;
  }
  const bool isUtf16 = stray.start().starts_with("\xFF\xFE") || stray.start().starts_with("\xFE\xFF");
  throw Error("{} {}, and {}. If it has no boxes, move it away, or name the pictures themselves",
              stray.path().string(), evidence,
              isUtf16 ? "is UTF-16 text. Save it as UTF-8"
                      : fmt::format("is in none of the formats that are read ({}). Convert it to one",
                                    namesOfFormats()));
}

}  // namespace cascade
