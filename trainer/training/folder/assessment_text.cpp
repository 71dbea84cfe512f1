#include "trainer/training/folder/assessment_text.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "trainer/model/detector_json.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade {
namespace {

constexpr std::array remedyKeys{"more_objects",   "more_backgrounds", "missing_labels", "uneven_boxes",
                                "larger_objects", "larger_budget",    "lower_hit_rate"};

}  // namespace

std::string heldOutText(const std::optional<HeldOutQuality>& quality) {
  if (!quality) return "too few objects were held out to tell precision and recall";
  constexpr size_t enoughObjects = 30;
  const std::string figures =
      quality->pictures > 0
          ? fmt::format("precision {:.2f} and recall {:.2f} on {} objects in {} pictures", quality->precision,
                        quality->recall, quality->objects, quality->pictures)
          : fmt::format(
                "recall {:.2f} on {} crops, and {:.2g} false alarms in a background of 512x512. Too few "
                "whole pictures to tell precision",
                quality->recall, quality->objects, quality->falsePerPicture);
  constexpr std::array caveats{
      "", "\n             (of a trial model that never saw them; the saved model learnt from them too)",
      "\n             (stages that were there before may have seen them, so the figures may flatter)"};
  return fmt::format("{}{}{}", figures, quality->objects < enoughObjects ? ". So few give rough figures" : "",
                     caveats.at(static_cast<size_t>(quality->measured)));
}

std::string assessmentText(const Assessment& assessment) {
  const auto& [heldOut, featuresPerWindow, scaleFactor, minNeighbours, minSize, maxSize, advice, flaw] =
      assessment;
  const auto sizeOption = [](const char* name, cv::Size size) {
    return size.area() == 0 ? "" : fmt::format(" {} {}x{}", name, size.width, size.height);
  };
  std::string lines = fmt::format(
      "held out:    {}\ncost:        {:.1f} features per window\nsettings:    `scale_factor` {} "
      "`min_neighbors` {}{}{}\n",
      heldOutText(heldOut), featuresPerWindow, scaleFactor, minNeighbours, sizeOption("`min_size`", minSize),
      sizeOption("`max_size`", maxSize));
  for (const Advice& item : advice) lines += fmt::format("would help:  {}\n", item.text);
  return lines;
}

nlohmann::ordered_json assessmentJson(const Assessment& assessment) {
  const auto& [heldOut, featuresPerWindow, scaleFactor, minNeighbours, minSize, maxSize, advice, flaw] =
      assessment;
  using JsonValue = nlohmann::ordered_json;
  const auto pairOf = [](cv::Size size) {
    return size.area() == 0 ? JsonValue() : JsonValue::array({size.width, size.height});
  };
  JsonValue all{{"settings",
                 {{"scale_factor", scaleFactor},
                  {"min_neighbors", minNeighbours},
                  {"min_size", pairOf(minSize)},
                  {"max_size", pairOf(maxSize)}}},
                {"features_per_window", featuresPerWindow},
                {"held_out", heldOutJson(heldOut)},
                {"advice", JsonValue::array()},
                {"flaw", flaw.empty() ? JsonValue() : JsonValue(flaw)}};
  for (const auto& [remedy, text] : advice)
    all["advice"].push_back(
        {{"remedy", remedyKeys.at(static_cast<size_t>(remedy))}, {"text", withFlags(text)}});
  return all;
}

}  // namespace cascade
