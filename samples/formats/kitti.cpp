#include "samples/formats/format_table.hpp"

namespace cascade {
namespace {

/// A line is a label, three numbers, the box's corners, seven numbers of its pose, and perhaps a score.
constexpr size_t kittiNumbers = 14;

struct KittiLine {
  std::string label;  ///< may hold spaces
  std::vector<double> numbers;

  explicit KittiLine(std::string_view text) {
    const std::vector<std::string_view> words = splitWords(text, " \t,;");
    auto first = words.end();
    while (first - words.begin() > 1 && numberIn(*std::prev(first))) --first;
    if (!words.empty()) label.assign(words.front().begin(), std::prev(first)->end());
    for (; first != words.end(); ++first) numbers.push_back(numberIn(*first).value_or(0));
  }

  bool isWhole() const { return numbers.size() == kittiNumbers || numbers.size() == kittiNumbers + 1; }
};

}  // namespace

bool isKitti(Document& document, const FileTree& /*tree*/) {
  if (!hasExtension(document.path(), ".txt")) return false;
  const std::vector<TextLine> lines = linesAfterTitle(document.firstLines());
  if (lines.empty()) return false;
  const KittiLine first(lines.front().text);
  if (!first.isWhole() || isImageName(first.label)) return false;
  // A YOLO polygon can be as long, but is not in pixels.
  return !numberIn(first.label) || (first.numbers[0] <= 1 && first.numbers[5] > 2 && first.numbers[6] > 2);
}

void readKitti(Document& document, Reading& reading) {
  ImageEntry& entry = reading.addSidecar(document).entry;
  for (const TextLine& line : linesAfterTitle(readTextLines(document.path()))) {
    const KittiLine object(line.text);
    if (!object.isWhole()) {
      throw Error("{}: a KITTI line is a label and {} numbers, and this one ends in {}",
                  document.originOf(line), kittiNumbers, object.numbers.size());
    }
    const bool ofNoClass = lowerCase(object.label) == "dontcare";
    const std::vector<double>& numbers = object.numbers;
    entry.objects.push_back({boxBetween(numbers[3], numbers[4], numbers[5], numbers[6]),
                             document.originOf(line), ofNoClass ? "" : object.label, false, ofNoClass});
  }
}

}  // namespace cascade
