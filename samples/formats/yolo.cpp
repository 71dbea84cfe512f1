#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "samples/formats/formats.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct YoloClasses {
  std::map<double, std::string> names;
  bool hasKeypoints = false;
  std::string folder;
  fs::path file;
};

bool isYaml(const fs::path& file) {
  const std::string extension = lowerCase(file.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

YoloClasses classesInYaml(const fs::path& file) {
  YoloClasses classes;
  try {
    const YAML::Node root = YAML::Load(readFile(file));
    if (!root.IsMap() || !root["names"]) return classes;
    classes.folder = root["path"].as<std::string>("");
    classes.hasKeypoints = root["kpt_shape"].IsDefined();
    for (const auto& item : root["names"]) {
      if (root["names"].IsMap()) {
        classes.names[item.first.as<int>()] = item.second.as<std::string>();
      } else {
        classes.names.emplace(classes.names.size(), item.as<std::string>());
      }
    }
  } catch (const YAML::Exception& error) {
    throw Error("{}, line {}: {}", file.string(), error.mark.line + 1, error.msg);
  }
  return classes;
}

YoloClasses classesIn(const fs::path& file) {
  const std::string extension = lowerCase(file.extension().string());
  YoloClasses classes = isYaml(file) ? classesInYaml(file) : YoloClasses();
  classes.file = file;
  if (extension == ".names" || extension == ".labels" ||
      lowerCase(file.filename().string()) == "classes.txt") {
    for (const TextLine& line : readTextLines(file)) classes.names.emplace(classes.names.size(), line.text);
  }
  return classes;
}

/// From the export, or from above it when only its images/ or train/ folder was named.
YoloClasses findClasses(const FileTree& tree) {
  std::vector<fs::path> candidates = tree.files();
  std::ranges::stable_partition(candidates, isYaml);
  for (const char* folder : {"..", "../labels", "../.."}) {
    for (const char* name : {"data.yaml", "obj.names", "classes.txt"})
      candidates.push_back(tree.top() / folder / name);
  }
  for (const fs::path& file : candidates) {
    if (YoloClasses classes = isFile(file) ? classesIn(file) : YoloClasses(); !classes.names.empty())
      return classes;
  }
  return {};
}

/// Beside the image, or at the same place under labels/ as the image has under images/.
fs::path labelFileOf(const fs::path& image) {
  fs::path beside = fs::path(image).replace_extension(".txt");
  if (isFile(beside)) return beside;
  for (std::string path : {"./" + beside.string(), fs::absolute(beside).lexically_normal().string()}) {
    if (beside.is_absolute()) path = beside.string();
    for (const auto& name : splitWords(imageFolderNames)) {
      const std::string folder = fmt::format("/{}/", name);
      const size_t at = lowerCase(path).rfind(folder);
      if (at == std::string::npos) continue;
      const fs::path parallel =
          fs::path(std::string(path).replace(at, folder.size(), "/labels/")).lexically_normal();
      if (isFile(parallel)) return parallel;
    }
  }
  return {};
}

/// Tells a label file from the notes and lists that lie among them.
bool startsWithBox(const fs::path& file) {
  const std::string start = isFile(file) ? readFileStart(file, 256) : "";
  const std::vector<std::string_view> words = splitWords(start, " \t,\r\n\xEF\xBB\xBF");
  return words.size() >= 5 && std::all_of(words.begin(), words.begin() + 5,
                                          [](std::string_view word) { return numberIn(word).has_value(); });
}

Annotation yoloObject(const std::string& text, const std::string& origin, const YoloClasses& classes) {
  std::vector<double> numbers;
  for (const std::string_view word : splitWords(text, " \t,")) {
    const std::optional<double> number = numberIn(word);
    if (!number)
      throw Error("{}: \"{}\" is not a number. A YOLO line is: class x y width height", origin,
                  shortened(word));
    numbers.push_back(*number);
  }
  // A sixth number is a confidence. More are a polygon's corners, or keypoints after the box.
  const bool isPolygon = numbers.size() > 6 && !classes.hasKeypoints;
  if (numbers.size() < 5 || (isPolygon && numbers.size() % 2 == 0)) {
    throw Error("{}: {} numbers are neither a class with a box nor a class with a polygon", origin,
                numbers.size());
  }
  const double number = numbers[0];
  const auto name = classes.names.find(number);
  if (number < 0 || number != std::floor(number) || (name == classes.names.end() && !classes.names.empty())) {
    throw Error("{}: there is no class {}", origin, number);
  }
  const auto shape = std::span(numbers).subspan(1, isPolygon ? numbers.size() - 1 : 4);
  if (std::ranges::max(shape) > 2)
    throw Error("{}: YOLO coordinates are shares of the image, from 0 to 1, not pixels", origin);
  const cv::Rect2d box =
      isPolygon ? boundsOf(shape)
                : cv::Rect2d(shape[0] - shape[2] / 2, shape[1] - shape[3] / 2, shape[2], shape[3]);
  return {box, origin, name == classes.names.end() ? fmt::to_string(number) : name->second, true};
}

}  // namespace

void noteLabelsWithoutImages(const std::vector<fs::path>& folders, const FileTree& tree, Dataset& set) {
  std::set<fs::path> orphans;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : fs::directory_iterator(folder / ".")) {
      if (file.extension() == ".txt" && !tree.hasImageFor(file) && startsWithBox(file))
        orphans.insert(file.lexically_normal());
    }
  }
  for (const fs::path& file : orphans)
    set.findings.push_back({Flaw::unreadable, fmt::format("{} (its image is not found)", file.string())});
}

bool hasYoloLabels(const ImageEntry& image) {
  return kindOf(image.file) == FileKind::image && !labelFileOf(image.file).empty();
}

fs::path yoloFolderOf(const fs::path& file) {
  const std::string named = isYaml(file) ? classesInYaml(file).folder : "";
  const fs::path folder = (file.parent_path() / named).lexically_normal();
  // The path is often that of the machine where the set was made.
  return !named.empty() && isFolder(folder) ? folder : file.parent_path();
}

std::vector<fs::path> addYoloLabels(std::vector<ImageEntry> images, const FileTree& tree, Dataset& set) {
  std::optional<YoloClasses> ofExport;
  std::map<fs::path, YoloClasses> ofFolder;
  const auto classesFor = [&](const fs::path& labels) -> const YoloClasses& {
    const auto [found, isNew] = ofFolder.try_emplace(labels.parent_path());
    if (!isNew) return found->second;
    // labelImg writes its own list into each folder.
    const fs::path own = labels.parent_path() / "classes.txt";
    if (!ofExport) ofExport = findClasses(tree);
    found->second = isFile(own) ? classesIn(own) : *ofExport;
    if (!found->second.file.empty()) set.annotationFiles.push_back(found->second.file);
    for (const auto& [number, name] : found->second.names) set.labels.push_back(name);
    return found->second;
  };
  for (ImageEntry& entry : images) {
    const fs::path labels = entry.file.empty() ? fs::path() : labelFileOf(entry.file);
    if (labels.empty()) {
      set.findings.push_back({entry.file.empty() ? Flaw::unreadable : Flaw::unlabelled, entry.origin});
      continue;
    }
    entry.annotated = true;
    set.annotationFiles.push_back(labels);
    const YoloClasses& classes = classesFor(labels);
    for (const auto& [line, text] : readTextLines(labels)) {
      entry.objects.push_back(yoloObject(text, fmt::format("{}, line {}", labels.string(), line), classes));
    }
    set.entries.push_back(std::move(entry));
    if (set.form.empty()) set.form = "YOLO";
  }
  const auto folders = std::views::keys(ofFolder);
  return {folders.begin(), folders.end()};
}

}  // namespace cascade
