// YOLO's label files, with a line for each object: `class x y width height`, in shares of the picture.

#include "samples/formats/class_names.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/result_listing.hpp"

namespace cascade {
namespace {

std::vector<std::string_view> yoloWords(const TextLine& line) { return splitWords(line.text, " \t,;"); }

struct YoloLine {
  std::string origin;
  std::string label;
  std::vector<double> numbers;  ///< after the class

  /// A fifth number is a confidence.
  bool isLong() const { return numbers.size() > 5; }
};

/// The lines of one label file, whose meaning is settled once all files are read.
struct YoloFile {
  size_t place = 0;  ///< of its description
  std::vector<YoloLine> lines;
};

YoloLine parseYoloLine(const TextLine& text, const Document& document, const ClassNames& names) {
  YoloLine line{document.originOf(text), "", {}};
  for (const std::string_view word : yoloWords(text)) {
    const std::optional<double> number = numberIn(word);
    if (!number) {
      throw Error("{}: \"{}\" is not a number. A YOLO line is: class x y width height", line.origin,
                  shortened(word));
    }
    line.numbers.push_back(*number);
  }
  if (line.numbers.size() < 5)
    throw Error("{}: {} numbers are too few. A YOLO line is: class x y width height", line.origin,
                line.numbers.size());
  if (std::ranges::max(std::span(line.numbers).subspan(1, 4)) > 2)
    throw Error("{}: YOLO coordinates are shares of the image, from 0 to 1, not pixels", line.origin);
  line.label = names.labelOf(line.numbers.front(), line.origin);
  line.numbers.erase(line.numbers.begin());
  return line;
}

cv::Rect2d boxAboutCentre(double x, double y, double width, double height) {
  return {x - width / 2, y - height / 2, width, height};
}

Annotation yoloObject(const YoloLine& line, std::optional<LongLines> shapes) {
  const std::vector<double>& numbers = line.numbers;
  const cv::Rect2d box = boxAboutCentre(numbers[0], numbers[1], numbers[2], numbers[3]);
  const cv::Rect2d bounds = boundsOf(numbers);
  // Keypoints at a box's corners give that box either way.
  const bool isEither = !shapes && (box & bounds).area() > 0.99 * (box | bounds).area();
  if (!line.isLong() || shapes == LongLines::boxesWithKeypoints || isEither)
    return {box, line.origin, line.label, true};
  if (!shapes) {
    throw Error(
        "{}: this set's long lines can be polygons, or boxes with keypoints. Say which in a data.yaml, by "
        "\"task: segment\" or \"task: pose\"",
        line.origin);
  }
  if (numbers.size() % 2 != 0 || std::ranges::max(numbers) > 2) {
    throw Error("{}: these {} numbers are neither a class with a box nor a class with a polygon", line.origin,
                numbers.size() + 1);
  }
  return {bounds, line.origin, line.label, true};
}

std::optional<LongLines> judgeLongLines(const std::vector<YoloFile>& files) {
  constexpr size_t enough = 2000;
  std::vector<std::vector<double>> lines;
  for (const YoloFile& file : files) {
    for (const YoloLine& line : file.lines) {
      if (line.isLong() && lines.size() < enough) lines.push_back(line.numbers);
    }
  }
  return lines.empty() ? std::nullopt : kindOfLongLines(lines);
}

/// A label file may belong to a split that is not used, so its fault waits until that is known.
template <class Work>
void keepingFault(Description& picture, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    picture.problem = error.what();
  }
}

}  // namespace

bool isYolo(Document& document, const FileTree& tree) {
  if (!hasExtension(document.path(), ".txt") || mayNameClasses(document.path())) return false;
  const bool hasPicture = !tree.imagesOfSidecar(document.path()).empty();
  const std::vector<TextLine> lines = linesAfterTitle(document.firstLines());
  // Words without numbers are a caption.
  if (lines.empty())
    return hasPicture && document.start().find('\0') == std::string::npos && document.firstLines().empty();
  const std::vector<std::string_view> words = yoloWords(lines.front());
  const size_t numbers = countNumbers(words);
  // Near misses count too, so that they get the reader's message.
  if (hasPicture && !isImageName(words[0]))
    return numbers >= 4 && (numberIn(words[0]) ? numbers + 1 >= words.size() : words.size() == 5);
  const auto isShare = [](std::string_view word) { return std::abs(numberIn(word).value_or(0)) <= 1; };
  return numbers == words.size() && numbers >= 5 &&
         words[0].find_first_not_of("0123456789") == std::string_view::npos &&
         std::all_of(words.begin() + 1, words.begin() + 5, isShare);
}

void readYolo(std::span<Document> documents, Reading& reading) {
  ClassNameFinder finder(reading);
  // Files that share their names of classes are one set.
  std::map<std::filesystem::path, std::pair<ClassNames, std::vector<YoloFile>>> sets;
  for (Document& document : documents) {
    const ClassNames& names = finder.namesFor(document.path());
    YoloFile& file = sets.try_emplace(plainPath(names.file), names, 0).first->second.second.emplace_back();
    file.place = reading.found.size();
    keepingFault(reading.addSidecar(document), [&] {
      for (const TextLine& line : linesAfterTitle(readTextLines(document.path())))
        file.lines.push_back(parseYoloLine(line, document, names));
    });
    document.forget();
  }
  for (const auto& [source, set] : sets) {
    const auto& [names, files] = set;
    const std::optional<LongLines> shapes = names.shapes ? names.shapes : judgeLongLines(files);
    for (const YoloFile& file : files) {
      Description& picture = reading.found[file.place];
      keepingFault(picture, [&] {
        for (const YoloLine& line : file.lines) picture.entry.objects.push_back(yoloObject(line, shapes));
      });
    }
  }
}

void listYoloResults(Document& document, NamedPicture& picture, ResultListing& listing) {
  for (const TextLine& text : linesAfterTitle(readTextLines(document.path()))) {
    const auto [origin, label, numbers] = parseYoloLine(text, document, {});
    if (numbers.size() == 4)
      throw Error(
          "{}: the box has no confidence after it, so it cannot be ranked. Ultralytics writes one with "
          "save_conf=True",
          origin);
    const bool isTracked = numbers.size() == 6 && numbers[5] == std::floor(numbers[5]);
    if (numbers.size() > 5 && !isTracked)
      throw Error("{}: {} numbers are too many. A line of results is: class x y width height confidence",
                  origin, numbers.size() + 1);
    listing.add(picture, {boxAboutCentre(numbers[0], numbers[1], numbers[2], numbers[3]), true, numbers[4]},
                label, origin);
  }
}

void requireYoloOrder(const ResultListing& listing) {
  const auto sticksOut = [](const cv::Rect2d& box) {
    constexpr double slack = 0.02;
    return std::min(box.x, box.y) < -slack || std::max(box.br().x, box.br().y) > 1 + slack;
  };
  size_t count = 0;
  size_t asRead = 0;
  size_t otherwise = 0;
  for (const NamedPicture& picture : listing.pictures) {
    for (const auto& [box, relative, score, label] : picture.boxes) {
      ++count;
      asRead += sticksOut(box) ? 1 : 0;
      otherwise += sticksOut(boxAboutCentre(box.y + box.height / 2, box.width, box.height, score)) ? 1 : 0;
    }
  }
  if (asRead >= 5 && 10 * asRead > count && 4 * otherwise < asRead) {
    throw Error(
        "{}: the boxes leave their pictures, unless the confidence comes first. A line of results is: class "
        "x y width height confidence",
        listing.path.string());
  }
}

}  // namespace cascade
