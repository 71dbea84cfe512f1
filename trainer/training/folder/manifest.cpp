#include "trainer/training/folder/manifest.hpp"

#include <nlohmann/json.hpp>

#include "trainer/model/detector_json.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/training/folder/assessment_text.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int manifestFormatVersion = 1;

Json describeInput(const std::vector<fs::path>& paths, std::optional<Fingerprint> fingerprint) {
  Json input{{"paths", std::vector<std::string>(paths.begin(), paths.end())}};
  if (fingerprint) input.update({{"count", fingerprint->count}, {"hash", inHex(fingerprint->hash)}});
  return input;
}

std::string manifestText(const Json& all) {
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string Manifest::json(std::string_view model, std::string_view earlier) const {
  Json inputs{{"positives", describeInput(settings.positivePaths(), positives)},
              {"backgrounds", describeInput(settings.negatives().paths, backgrounds)}};
  if (!settings.given.hardNegatives.empty())
    inputs["hard_negatives"] = describeInput(settings.given.hardNegatives.paths, hardNegatives);
  if (base != nullptr) {
    Json& extended = inputs["extended_model"] = describeInput({settings.given.extend}, {});
    extended["hash"] = hashOfText(cascadeXml(*base));
  }
  std::vector<std::string> flags = asFlags(modelValues(settings));
  for (const std::string& recorded : recordedFlags) {
    if (withoutValue(recorded) == flagOf("num_stages")) continue;
    const auto same = std::ranges::find(flags, withoutValue(recorded), withoutValue);
    (same == flags.end() ? flags.emplace_back() : *same) = recorded;
  }
  if (const Json before = Json::parse(earlier, nullptr, false);
      before.contains("inputs") && before.contains("options")) {
    inputs = before["inputs"];
    const auto isPortable = [](const auto& list) {
      return std::find(list.begin(), list.end(), flagOf("portable")) != list.end();
    };
    if (isPortable(before["options"]) && !isPortable(flags)) flags.push_back(flagOf("portable"));
  }
  Json all{{"format_version", manifestFormatVersion},
           {"version", CASCADE_VERSION},
           {"model_hash", hashOfText(model)},
           {"seed", std::to_string(settings.seed)},
           {"options", flags},
           {"inputs", inputs}};
  if (assessment) all["assessment"] = assessmentJson(*assessment);
  return withDetector(manifestText(all));
}

std::string Manifest::withDetector(const std::string& json) const {
  Json all = Json::parse(json, nullptr, false);
  if (!all.is_object() || (whole ? hasString(json, whole->source) : !all.contains("detector"))) return json;
  all.erase("detector");
  if (whole) {
    all["detector"] = {{"labels", whole->labels},
                       {"source", whole->source},
                       {"refiner_steps", settings.recipe.whole.refinerSteps},
                       {"min_score", whole->search.minScore},
                       {"held_out", heldOutJson(whole->heldOut)}};
  }
  return manifestText(all);
}

std::string Manifest::withModel(std::string_view json, std::string_view model) {
  Json all = Json::parse(json);
  all["model_hash"] = hashOfText(model);
  return manifestText(all);
}

bool Manifest::hasString(std::string_view json, const std::string& text) {
  return json.find(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)) != std::string_view::npos;
}

bool Manifest::isOfModel(std::string_view json, std::string_view model) {
  return hasString(json, hashOfText(model));
}

std::optional<std::string> Manifest::labelIn(std::string_view json) {
  Json all = Json::parse(json, nullptr, false);
  const std::string flag = flagOf("classes");
  std::vector<std::string> labels;
  for (const Json& option : all.contains("options") ? all["options"] : Json()) {
    if (option.is_string() && option.get<std::string>().starts_with(flag + " ")) labels.push_back(option);
  }
  return labels.size() == 1 ? std::optional(labels[0].substr(flag.size() + 1)) : std::nullopt;
}

}  // namespace cascade
