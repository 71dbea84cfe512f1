#include "trainer/training/options/option_values.hpp"

#include "trainer/training/options/field_tables.hpp"

namespace cascade {
namespace {

/// Appends the options of these space-separated names. A switch is left out unless it is on.
void addValues(TrainingSettings settings, std::string_view names, OptionValues& values) {
  const Fields fields = fieldsOf(settings);
  for (const std::string_view name : splitWords(names)) {
    const Field& each = *std::ranges::find(fields, name, &Field::name);
    if (each.setting || each.isGiven()) values.emplace_back(name, each.setting ? each.setting() : "");
  }
}

}  // namespace

OptionValues paramValues(const ModelParams& params) {
  TrainingSettings settings;
  settings.params = params;
  OptionValues values;
  addValues(settings, "feature_type width height mode boost_type min_hit_rate max_false_alarm_rate", values);
  values.emplace_back("weight_trim_rate", asText(static_cast<float>(params.boosting.weightTrimRate)));
  addValues(settings, "max_depth max_weak_count", values);
  return values;
}

OptionValues recipeValues(const TrainingSettings& settings) {
  std::string names =
      settings.params.features.type == FeatureType::haar ? "feature_type mode" : "feature_type";
  names += " num_pos num_neg num_stages min_hit_rate max_false_alarm_rate max_weak_count";
  for (TrainingSettings any; const Field& each : fieldsOf(any)) {
    const bool isUnused = each.name == "max_recall_loss" && settings.given.extend.empty();
    if (each.is(Field::ofRecipe) && each.setting && !isUnused) names += " " + each.name;
  }
  OptionValues values;
  addValues(settings, names + " seed no_mirror portable", values);
  return values;
}

OptionValues modelValues(const TrainingSettings& settings) {
  OptionValues values;
  addValues(settings, settings.isClassic() ? "recipe" : "recipe width height", values);
  std::ranges::move(settings.isClassic() ? paramValues(settings.params) : recipeValues(settings),
                    std::back_inserter(values));
  if (settings.isClassic()) addValues(settings, "num_pos num_neg num_stages portable", values);
  // Given as an option, the default rate would be rounded.
  if (settings.params.boosting.weightTrimRate == BoostParams().weightTrimRate)
    std::erase_if(values, [](const auto& value) { return value.first == "weight_trim_rate"; });
  addValues(settings, "acceptance_ratio_break_value", values);
  if (settings.params.features.type == FeatureType::haar) addValues(settings, "three_band_weight", values);
  addValues(settings, "base_format_save", values);
  const ReadOptions& reading = settings.positives.reading;
  if (settings.given.maxImageSize > 0)
    values.emplace_back("max_image_size", asText(settings.given.maxImageSize));
  if (reading.frameStep > 1) values.emplace_back("frame_step", asText(reading.frameStep));
  if (reading.bitDepth > 0) values.emplace_back("bit_depth", asText(reading.bitDepth));
  for (const std::string& label : reading.classes) values.emplace_back("classes", label);
  return values;
}

std::string flagOf(const std::string& name) { return withFlags(fmt::format("`{}`", name)); }

std::vector<std::string> asFlags(const OptionValues& values) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : values) flags.push_back(flagOf(name) + (value.empty() ? "" : " " + value));
  return flags;
}

bool isGivenFlag(TrainOptions given, const std::string& flag) {
  return std::ranges::any_of(fieldsOf(given), [&](const Field& each) {
    return each.flag() == withoutValue(flag) && each.isGiven();
  });
}

}  // namespace cascade
