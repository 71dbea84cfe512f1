// The lists of keras-yolo3: `picture x1,y1,x2,y2,class x1,y1,x2,y2,class ...`.

#include "samples/formats/class_names.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

struct KerasLine {
  std::string name;
  std::vector<std::array<double, 5>> boxes;

  explicit KerasLine(std::string_view text) {
    std::vector<std::string_view> words = splitWords(text);
    for (; words.size() > 1; words.pop_back()) {
      const std::vector<std::string_view> parts = splitWords(words.back(), ",");
      if (parts.size() != 5 || countNumbers(parts) != 5) break;
      std::ranges::transform(parts, boxes.emplace_back().begin(),
                             [](std::string_view part) { return numberIn(part).value_or(0); });
    }
    std::ranges::reverse(boxes);
    name.assign(words.front().begin(), words.back().end());
  }

  bool namesPicture() const { return isImageName(portablePath(name)); }
};

}  // namespace

bool isKeras(Document& document, const FileTree& /*tree*/) {
  // `a.png 1,4,4,24,12` is also an info list's count and box.
  const bool hasUsualName = document.stem() == "_annotations";
  return std::ranges::any_of(document.firstLines(), [&](const TextLine& text) {
    const KerasLine line(text.text);
    return !line.boxes.empty() && line.namesPicture() &&
           (hasUsualName || line.boxes.size() > 1 || line.boxes[0][0] != 1);
  });
}

void readKeras(Document& document, Reading& reading) {
  const ClassNames names = ClassNameFinder(reading).namesFor(document.path());
  const size_t before = reading.found.size();
  for (const TextLine& text : readTextLines(document.path())) {
    const KerasLine line(text.text);
    const std::string origin = document.originOf(text);
    const bool isTitle = reading.found.size() == before && countNumbers(splitWords(text.text, " \t,")) < 3;
    if (!line.namesPicture() && isTitle) continue;
    if (!line.namesPicture())
      throw Error("{}: a line is a picture's name, and then boxes as x1,y1,x2,y2,class", origin);
    ImageEntry& entry = reading.addNamed(line.name, document, origin).entry;
    for (const auto& [x1, y1, x2, y2, number] : line.boxes)
      entry.objects.push_back({boxBetween(x1, y1, x2, y2), origin, names.labelOf(number, origin)});
  }
}

}  // namespace cascade
