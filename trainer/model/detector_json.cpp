#include "trainer/model/detector_json.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/input_limits.hpp"
#include "features/base/text.hpp"
#include "samples/io/fingerprint.hpp"
#include "trainer/model/limits.hpp"

namespace cascade {
namespace {

using Json = nlohmann::ordered_json;

constexpr int detectorFormatVersion = 1;
constexpr size_t mostDetectorJsonBytes = size_t{1} << 20;

std::string dumped(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// JSON holds only UTF-8. Other names are taken for Latin-1, so that they stay apart.
std::string inUtf8(const std::string& name) {
  if (Json::parse(dumped(name)) == name) return name;
  std::string text;
  for (const unsigned char byte : name)
    text += byte < 0x80 ? fmt::format("{:c}", byte)
                        : fmt::format("{:c}{:c}", static_cast<char>(0xC0 | byte >> 6),
                                      static_cast<char>(byte & 0xBF));
  return text;
}

/// Of all but the hashes themselves, however it is laid out.
std::string hashOfSettings(Json all) {
  all.erase("hashes");
  return hashOfText(dumped(all));
}

Json searchJson(const SearchSettings& search) {
  const auto& [scaleFactor, minSize, maxSize] = search.pyramid;
  return {{"min_score", search.minScore},
          {"overlap", search.boxOverlap},
          {"scale_factor", scaleFactor},
          {"min_window", {minSize.width, minSize.height}},
          {"max_window", {maxSize.width, maxSize.height}},
          {"windows", search.windows},
          {"window_overlap", search.windowOverlap}};
}

/// An object of the file, whose errors name the line.
struct JsonSection {
  const std::filesystem::path& path;
  std::string_view text;
  const Json& json;

  [[noreturn]] void reject(const std::string& key, const std::string& problem) const {
    const size_t place = text.find(dumped(key));
    const std::string line =
        place == text.npos ? "" : fmt::format(":{}", 1 + std::ranges::count(text.substr(0, place), '\n'));
    throw Error("{}{}: \"{}\" {}", path.string(), line, shortened(key), problem);
  }

  const Json& at(const std::string& key, Json::value_t type, const char* kind) const {
    if (!json.contains(key)) throw Error("{} has no \"{}\"", path.string(), key);
    const Json& value = json[key];
    if (type == Json::value_t::number_float ? !value.is_number() : value.type() != type)
      reject(key, fmt::format("is {}; it must be {}", shortened(dumped(value)), kind));
    return value;
  }

  JsonSection section(const std::string& key) const {
    return {path, text, at(key, Json::value_t::object, "an object")};
  }
  std::string string(const std::string& key) const { return at(key, Json::value_t::string, "text"); }
  bool flag(const std::string& key) const { return at(key, Json::value_t::boolean, "true or false"); }

  double number(const std::string& key, Range range) const {
    const double value = at(key, Json::value_t::number_float, "a number");
    if (value < range.least || value > range.most)
      reject(key, fmt::format("is {}; it must be from {} to {}", value, range.least, range.most));
    return value;
  }

  int integer(const std::string& key, Range range) const {
    const double value = number(key, range);
    if (value != std::trunc(value)) reject(key, fmt::format("is {}; it must be a whole number", value));
    return static_cast<int>(value);
  }

  Size size(const std::string& key) const {
    constexpr int longest = 1'000'000;
    const Json& pair = at(key, Json::value_t::array, "a width and a height");
    const auto isSide = [](const Json& side) {
      return side.is_number() && side >= 0 && side <= longest && side == side.get<int>();
    };
    if (pair.size() != 2 || !std::ranges::all_of(pair, isSide))
      reject(key, fmt::format("must be a width and a height, in whole numbers from 0 to {}", longest));
    return {pair[0], pair[1]};
  }
};

Json parsedStrictly(const std::filesystem::path& path, const std::string& text) {
  if (const std::string_view instead = downloadInPlaceOfFile(text);
      !instead.empty() && !text.starts_with('{'))
    throw Error("{} is {}", path.string(), instead);
  std::vector<std::set<std::string>> keysOfObjects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > deepestNesting) throw Error("{} is nested too deeply", path.string());
    if (event == Json::parse_event_t::object_start) keysOfObjects.emplace_back();
    if (event == Json::parse_event_t::object_end) keysOfObjects.pop_back();
    if (event == Json::parse_event_t::key && !keysOfObjects.back().insert(parsed.get<std::string>()).second)
      JsonSection{path, text, parsed}.reject(parsed, "is given twice");
    return true;
  };
  try {
    return Json::parse(text, watch);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Error("{} is not valid JSON: {}", path.string(), what.substr(what.find(' ') + 1, 200));
  }
}

std::vector<std::string> labelsIn(const JsonSection& all) {
  const Json& list = all.at("labels", Json::value_t::array, "a list of names");
  if (list.empty() || list.size() > mostClasses)
    all.reject("labels", fmt::format("must have from 1 to {} names", mostClasses));
  std::vector<std::string> labels;
  for (const Json& label : list) {
    if (!label.is_string() || label.get<std::string>().empty())
      all.reject("labels", fmt::format("has {}, which is no name", shortened(dumped(label))));
    if (std::ranges::count(labels, label.get<std::string>()) > 0)
      all.reject("labels", fmt::format("has {} twice", shortened(dumped(label))));
    labels.push_back(label);
  }
  return labels;
}

SearchSettings searchIn(const JsonSection& search) {
  const Json known = searchJson({});
  for (const auto& entry : search.json.items()) {
    if (!known.contains(entry.key())) search.reject(entry.key(), "is not a setting of the search");
  }
  const PyramidOptions pyramid{search.number("scale_factor", {1.001, 100}), search.size("min_window"),
                               search.size("max_window")};
  if (pyramid.maxSize.area() > 0 && !pyramid.maxSize.holds(pyramid.minSize))
    search.reject("min_window", "is larger than \"max_window\"");
  return {.pyramid = pyramid,
          .windows = search.integer("windows", {1, mostWindowsAtOnce}),
          .windowOverlap = search.number("window_overlap", {0, 1}),
          .boxOverlap = search.number("overlap", {0, 1}),
          .minScore = search.number("min_score", {0, 1})};
}

HeldOutQuality qualityIn(const JsonSection& figures) {
  const Measured ofModel = figures.flag("seen_in_training") ? Measured::modelOnSeen : Measured::model;
  const size_t pictures = figures.integer("pictures", {0, INT32_MAX});
  const auto ofPictures = [&](const char* key) { return pictures > 0 ? figures.number(key, {}) : 0; };
  return {.objects = static_cast<size_t>(figures.integer("objects", {0, INT32_MAX})),
          .pictures = pictures,
          .precision = ofPictures("precision"),
          .recall = figures.number("recall", {}),
          .falsePerPicture = figures.number("false_positives_per_image", {}),
          .averagePrecision = ofPictures("average_precision"),
          .measured = figures.flag("trial_model") ? Measured::trialModel : ofModel};
}

}  // namespace

nlohmann::ordered_json heldOutJson(const std::optional<HeldOutQuality>& heldOut) {
  if (!heldOut) return {};
  const auto ofPictures = [hasPictures = heldOut->pictures > 0](double figure) {
    return hasPictures ? nlohmann::ordered_json(figure) : nlohmann::ordered_json();
  };
  return {{"objects", heldOut->objects},
          {"pictures", heldOut->pictures},
          {"precision", ofPictures(heldOut->precision)},
          {"recall", heldOut->recall},
          {"false_positives_per_image", heldOut->falsePerPicture},
          {"average_precision", ofPictures(heldOut->averagePrecision)},
          {"trial_model", heldOut->measured == Measured::trialModel},
          {"seen_in_training", heldOut->measured == Measured::modelOnSeen}};
}

std::string detectorJson(const WholeDetector& detector, const FileHashes& hashes) {
  std::vector<std::string> labels(detector.labels.size());
  std::ranges::transform(detector.labels, labels.begin(), inUtf8);
  Json all{{"format_version", detectorFormatVersion},
           {"labels", labels},
           {"search", searchJson(detector.search)},
           {"margin", detector.margin},
           {"context", detector.context},
           {"mirrors", detector.mirrors},
           {"crop", {{"side", detector.refiner.side}, {"channels", detector.refiner.channels()}}},
           {"source", detector.source}};
  const nlohmann::ordered_json figures = heldOutJson(detector.heldOut);
  for (const auto& figure : figures.items()) {
    if (!figure.value().is_null()) all["held_out"][figure.key()] = figure.value();
  }
  all["hashes"] = hashes;
  all["hashes"]["settings"] = hashOfSettings(all);
  return dumped(all, 2) + "\n";
}

DetectorRecord readDetectorJson(const std::filesystem::path& path) {
  requireSizeAtMost(path, mostDetectorJsonBytes);
  const std::string text = readText(path);
  const Json json = parsedStrictly(path, text);
  const JsonSection all{path, text, json};
  if (const int version = all.integer("format_version", {1, INT32_MAX}); version > detectorFormatVersion) {
    all.reject("format_version", fmt::format("is {}, and this release reads only {}. Use a later one",
                                             version, detectorFormatVersion));
  }
  const JsonSection crop = all.section("crop");
  DetectorRecord record{
      {.proposals = {},
       .refiner = {crop.integer("side", {1, 1024}), {{.inputs = crop.integer("channels", {1, 3})}}},
       .labels = labelsIn(all),
       .search = searchIn(all.section("search")),
       .margin = all.number("margin", {0.25, 4}),
       .context = all.number("context", {0.25, 8}),
       .mirrors = all.flag("mirrors"),
       .source = all.string("source")},
      {}};
  if (json.contains("held_out")) record.detector.heldOut = qualityIn(all.section("held_out"));
  const JsonSection hashes = all.section("hashes");
  for (const auto& entry : hashes.json.items()) record.hashes[entry.key()] = hashes.string(entry.key());
  record.isEdited = record.hashes["settings"] != hashOfSettings(json);
  return record;
}

}  // namespace cascade
