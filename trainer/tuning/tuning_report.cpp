#include "trainer/tuning/tuning_report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "trainer/refiner/refined_detection.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {
namespace {

using TuningJson = nlohmann::ordered_json;

/// A loss of average precision that few sets of pictures can tell from chance.
constexpr double slightLoss = 0.01;

std::string sizeOrDash(cv::Size size) {
  return size == cv::Size() ? "-" : fmt::format("{}x{}", size.width, size.height);
}

std::string flagsOf(const DetectOptions& options) {
  OptionValues values{{"scale_factor", fmt::to_string(options.scaleFactor.value_or(0))}};
  if (options.minSize != cv::Size()) values.emplace_back("min_size", sizeOrDash(options.minSize));
  if (options.maxSize != cv::Size()) values.emplace_back("max_size", sizeOrDash(options.maxSize));
  if (options.windows) values.emplace_back("windows", fmt::to_string(*options.windows));
  if (options.minNeighbors) values.emplace_back("min_neighbors", fmt::to_string(*options.minNeighbors));
  return fmt::to_string(fmt::join(asFlags(values), " "));
}

/// As detector.json has them, where the sizes are those of windows. Null unless it is a whole detector's.
TuningJson searchEntriesOf(const DetectionModel& model, const DetectOptions& options) {
  if (!options.windows) return nullptr;
  const SearchSettings search = searchWith(*model.whole, options);
  const auto& [scaleFactor, minSize, maxSize] = search.pyramid;
  return {{"scale_factor", scaleFactor},
          {"min_window", {minSize.width, minSize.height}},
          {"max_window", {maxSize.width, maxSize.height}},
          {"windows", search.windows}};
}

std::string settingsTable(const Tuning& tuning) {
  constexpr const char* row = "{} {:>9}  {:>13}  {:>6}  {:>9}  {:>12}  {:>9}  {:>9}  {:>13}{}\n";
  const auto share = [](double value) { return fmt::format("{:.3f}", value); };
  std::string text =
      fmt::format(row, ' ', "ms", "av. precision", "recall", "precision", "scale factor", "min size",
                  "max size", tuning.settings[0].options.windows ? "windows" : "min neighbors", "");
  for (const TunedSetting& setting : tuning.settings) {
    const DetectOptions& options = setting.options;
    text += fmt::format(
        row, setting.isUnbeaten ? '*' : ' ', fmt::format("{:.2f}", setting.milliseconds),
        share(setting.averagePrecision), share(setting.recall), share(setting.precision),
        options.scaleFactor.value_or(0), sizeOrDash(options.minSize), sizeOrDash(options.maxSize),
        options.windows.value_or(options.minNeighbors.value_or(0)), setting.isDefault ? "  default" : "");
  }
  return text +
         "\n* No other setting is both as quick and as precise. A dash leaves the size to the model.\n";
}

std::string settingAdvice(const std::string& title, const TunedSetting& setting,
                          const DetectionModel& model) {
  std::string text =
      fmt::format("\n{}: average precision {:.3f} in {:.2f} ms. Give detect-objects\n  {}\n", title,
                  setting.averagePrecision, setting.milliseconds, flagsOf(setting.options));
  const TuningJson entries = searchEntriesOf(model, setting.options);
  if (entries.is_null()) return text;
  text += "or, to keep it for detect.py and every program, set these under \"search\" in detector.json\n ";
  for (const auto& entry : entries.items())
    text += fmt::format(" \"{}\": {},", entry.key(), entry.value().dump());
  text.back() = '\n';
  return text;
}

TuningJson settingJson(const TunedSetting& setting, const DetectionModel& model) {
  const DetectOptions& options = setting.options;
  const auto size = [](cv::Size given) {
    return given == cv::Size() ? TuningJson() : TuningJson{given.width, given.height};
  };
  const auto count = [](std::optional<int> given) { return given ? TuningJson(*given) : TuningJson(); };
  return {{"milliseconds", setting.milliseconds},
          {"average_precision", setting.averagePrecision},
          {"recall", setting.recall},
          {"precision", setting.precision},
          {"unbeaten", setting.isUnbeaten},
          {"default", setting.isDefault},
          {"options",
           {{"scale_factor", options.scaleFactor.value_or(0)},
            {"min_size", size(options.minSize)},
            {"max_size", size(options.maxSize)},
            {"windows", count(options.windows)},
            {"min_neighbors", count(options.minNeighbors)}}},
          {"flags", flagsOf(options)},
          {"search", searchEntriesOf(model, options)}};
}

}  // namespace

std::string tuningText(const Tuning& tuning, const TuningConditions& conditions) {
  const auto& [model, options, device, pictures, objects, frame] = conditions;
  std::string text =
      fmt::format("{} on {} pictures with {} objects\nTimes are for one frame of about {}x{}, on {}\n\n",
                  model.name, pictures, objects, frame.width, frame.height, device) +
      settingsTable(tuning);
  if (!tuning.best) return text;
  const TunedSetting& best = tuning.settings[*tuning.best];
  if (options.milliseconds)
    return text + settingAdvice(fmt::format("The best within {} ms", *options.milliseconds), best, model);
  text += settingAdvice("The most precise", best, model);
  const TunedSetting& quick = *std::ranges::find_if(tuning.settings, [&](const TunedSetting& each) {
    return each.averagePrecision >= best.averagePrecision - slightLoss;
  });
  if (&quick == &best) return text;
  return text + settingAdvice(fmt::format("The quickest within {} of that", slightLoss), quick, model);
}

std::string tuningJson(const Tuning& tuning, const TuningConditions& conditions) {
  const auto& [model, options, device, pictures, objects, frame] = conditions;
  TuningJson json{
      {"model", model.name},
      {"device", device},
      {"pictures", pictures},
      {"objects", objects},
      {"iou", options.iou},
      {"frame_size", {frame.width, frame.height}},
      {"most_milliseconds", options.milliseconds ? TuningJson(*options.milliseconds) : TuningJson()},
      {"best", tuning.best ? settingJson(tuning.settings[*tuning.best], model) : TuningJson()}};
  for (const TunedSetting& setting : tuning.settings) json["settings"].push_back(settingJson(setting, model));
  return json.dump(2, ' ', false, TuningJson::error_handler_t::replace) + "\n";
}

}  // namespace cascade
