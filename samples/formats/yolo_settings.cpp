#include "samples/formats/yolo_settings.hpp"

#include <yaml-cpp/yaml.h>

#include "features/base/files.hpp"
#include "samples/formats/document.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/json_values.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Label Studio's classes.txt has no gaps where the classes' numbers have, but its notes.json has the
/// numbers.
std::optional<ClassNames> namesWithGapsBeside(const fs::path& list) {
  Document notes(list.parent_path() / "notes.json");
  if (!isFile(notes.path()) || notes.start().find("Label Studio") == std::string::npos) return std::nullopt;
  if (!notes.json().contains("categories")) return std::nullopt;
  ClassNames names{{}, notes.path(), {}};
  forEachJsonItem(notes.json()["categories"], notes.path().string() + ", categories",
                  [&](const nlohmann::json& item, const std::string&) {
                    names.byNumber[jsonNumber(item.at("id"))] = jsonText(item.at("name"));
                  });
  const bool hasGaps =
      !names.byNumber.empty() && names.byNumber.rbegin()->first >= static_cast<double>(names.byNumber.size());
  return hasGaps ? std::optional(names) : std::nullopt;
}

/// A line's place is its class, so none is a comment, and an empty one counts.
ClassNames namesListedIn(const fs::path& file) {
  if (std::optional<ClassNames> numbered = namesWithGapsBeside(file)) return *numbered;
  ClassNames names{{}, file, {}};
  const std::string text = readText(file);
  std::vector<std::string_view> lines = splitLines(text);
  while (!lines.empty() && trimmed(lines.back()).empty()) lines.pop_back();
  for (const std::string_view line : lines) names.byNumber.emplace(names.byNumber.size(), trimmed(line));
  return names;
}

ClassNames namesReferredTo(const std::string& text, const fs::path& settings, const std::string& origin) {
  const fs::path named = portablePath(text);
  std::vector<fs::path> places = tailsBelow(settings.parent_path(), named);
  places.insert(places.begin(), settings.parent_path() / named);
  places.insert(places.end(), {settings.parent_path() / ".." / named, named});
  const auto found = std::ranges::find_if(places, isFile);
  if (found == places.end()) throw Error("{}: there is no file of names {}", origin, shortened(text));
  return namesListedIn(found->lexically_normal());
}

void addSplitSource(const std::string& key, const std::string& path, const std::string& origin,
                    YoloSettings& settings) {
  if (!path.empty() && isAmong(key, "train val valid validation test"))
    settings.sources.push_back({splitsNamedBy(key), path, origin});
}

void readYamlEntry(const std::string& key, const YAML::Node& value, const std::string& origin,
                   YoloSettings& settings) {
  const auto textOf = [](const YAML::Node& node) { return node.IsScalar() ? node.Scalar() : ""; };
  ClassNames& names = settings.names;
  if (key == "path") settings.root = textOf(value);
  if (key == "kpt_shape") names.shapes = LongLines::boxesWithKeypoints;
  if (key == "task" && isAmong(textOf(value), "segment obb pose"))
    names.shapes = textOf(value) == "pose" ? LongLines::boxesWithKeypoints : LongLines::polygons;
  if (key == "names" && value.IsScalar()) {
    const bool namesFile = hasExtension(value.Scalar(), ".names .txt .labels");
    names.byNumber = namesFile ? namesReferredTo(value.Scalar(), settings.file, origin).byNumber
                               : decltype(names.byNumber){{0, value.Scalar()}};
  }
  addSplitSource(key, textOf(value), origin, settings);
  for (const auto& item : value) {
    if (key == "names" && value.IsMap()) names.byNumber[item.first.as<int>()] = textOf(item.second);
    if (key == "names" && value.IsSequence()) names.byNumber.emplace(names.byNumber.size(), textOf(item));
    if (value.IsSequence()) addSplitSource(key, textOf(item), origin, settings);
  }
}

void readYaml(YoloSettings& settings) {
  const std::string file = settings.file.string();
  const std::string text = readFile(file);
  const auto hasKey = [&](std::string_view keys) {
    std::string narrow = text;
    std::erase(narrow, '\0');
    const auto isKey = [&](std::string_view line) {
      const std::vector<std::string_view> words =
          splitWords(line.substr(0, line.find(':')), " \t\"'{\xFF\xFE");
      return words.size() == 1 && isAmong(lowerCase(words[0]), keys);
    };
    return std::ranges::any_of(splitLines(narrow), isKey);
  };
  // Other programs' YAML may not even parse.
  if (!hasKey("names nc kpt_shape") && !isAmong(lowerCase(settings.file.stem().string()), "data dataset"))
    return;
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) return;
    for (const auto& item : root) {
      readYamlEntry(lowerCase(item.first.Scalar()), item.second,
                    fmt::format("{}, line {}", file, item.first.Mark().line + 1), settings);
    }
  } catch (const YAML::Exception& error) {
    throw Error("{}, line {}: {}", file, error.mark.line + 1, error.msg);
  }
}

void readDarknetData(YoloSettings& settings) {
  Document document(settings.file);
  for (const TextLine& line : document.firstLines()) {
    const std::string_view text = line.text;
    const size_t cut = text.find('=');
    if (cut == std::string_view::npos) continue;
    const std::string key = lowerCase(trimmed(text.substr(0, cut)));
    const std::string value(trimmed(text.substr(cut + 1)));
    if (key == "names" && !value.empty())
      settings.names = namesReferredTo(value, settings.file, document.originOf(line));
    addSplitSource(key, value, document.originOf(line), settings);
  }
}

}  // namespace

std::string ClassNames::labelOf(double number, const std::string& origin) const {
  if (number < 0 || number != std::floor(number)) throw Error("{}: there is no class {}", origin, number);
  const auto name = byNumber.find(number);
  if (name == byNumber.end() && !byNumber.empty()) {
    throw Error("{}: there is no class {} in {}, which names {}, counted from 0", origin, number,
                file.string(), byNumber.size());
  }
  return name == byNumber.end() || name->second.empty() ? fmt::to_string(number) : name->second;
}

bool mayHoldYoloSettings(const fs::path& file) { return hasExtension(file, ".yaml .yml .data"); }

YoloSettings readYoloSettings(const fs::path& file) {
  YoloSettings settings{file, {}, {}, {}};
  hasExtension(file, ".data") ? readDarknetData(settings) : readYaml(settings);
  if (settings.names.file.empty()) settings.names.file = file;
  return settings;
}

fs::path rootOf(const YoloSettings& index) {
  const fs::path home = index.file.parent_path();
  const fs::path named = (home / portablePath(index.root)).lexically_normal();
  return !index.root.empty() && isFolder(named) && (index.isNamed || isInside(named, home)) ? named : home;
}

bool mayNameClasses(const fs::path& file) {
  return mayHoldYoloSettings(file) || hasExtension(file, ".names .labels") ||
         isAmong(lowerCase(file.filename().string()), "classes.txt _classes.txt");
}

ClassNames classNamesIn(const fs::path& file) {
  return mayHoldYoloSettings(file) ? readYoloSettings(file).names : namesListedIn(file);
}

std::vector<fs::path> tailsBelow(const fs::path& folder, const fs::path& path) {
  std::vector<fs::path> tails;
  for (const fs::path& tail : tailsOf(path)) {
    const bool keepsSplit = splitsNamedBy(tail) == splitsNamedBy(path) || tail.has_extension();
    if (*tail.begin() != ".." && keepsSplit) tails.push_back(folder / tail);
  }
  return tails;
}

}  // namespace cascade
