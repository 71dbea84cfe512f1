#include "trainer/training/folder/manifest.hpp"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <nlohmann/json.hpp>

#include "features/base/files.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/model_writer.hpp"
#include "trainer/training/folder/resume.hpp"
#include "trainer/training/inputs/training_inputs.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int manifestFormatVersion = 1;

std::string inHex(uint64_t hash) { return fmt::format("{:016x}", hash); }
std::string hashOfText(std::string_view text) { return inHex(hashBytes(std::as_bytes(std::span(text)))); }

std::string withoutValue(const std::string& flag) { return flag.substr(0, flag.find(' ')); }

Json describeInput(const std::vector<fs::path>& paths, std::optional<Fingerprint> fingerprint) {
  Json input{{"paths", std::vector<std::string>(paths.begin(), paths.end())}};
  if (fingerprint) input.update({{"count", fingerprint->count}, {"hash", inHex(fingerprint->hash)}});
  return input;
}

/// Of their bytes and order. A folder or a missing file counts as empty.
std::string hashOfFiles(const std::vector<fs::path>& files) {
  std::vector<uint64_t> hashes(files.size());
  tbb::parallel_for(size_t{0}, files.size(), [&](size_t i) {
    if (isFile(files[i])) hashes[i] = hashOfFile(files[i]);
  });
  return inHex(hashBytes(std::as_bytes(std::span(hashes))));
}

}  // namespace

std::vector<std::string> modelFlags(const TrainingSettings& settings) {
  std::vector<std::string> flags{fmt::format("--recipe {}", nameOf(settings.recipe.name))};
  const auto add = [&](std::string_view flag, const auto& value) {
    flags.push_back(fmt::format("{} {}", flag, value));
  };
  if (settings.recipe.isClassic()) {
    // As in opencv_traincascade, a typed rate is rounded to f32 and the default is not.
    const bool trimsByDefault = settings.params.boosting.weightTrimRate == BoostParams().weightTrimRate;
    for (const auto& [flag, value] : asFlags(settings.params)) {
      if (flag != "-weightTrimRate" || !trimsByDefault) add(flag, value);
    }
    add("-numPos", settings.positiveCount);
    add("-numNeg", settings.negativeCount);
    add("-numStages", settings.stageCount);
    if (settings.recipe.portable) flags.emplace_back("--portable");
  } else {
    add("-w", settings.params.features.window.width);
    add("-h", settings.params.features.window.height);
    std::ranges::move(recipeFlags(settings), std::back_inserter(flags));
  }
  add("-acceptanceRatioBreakValue", settings.acceptanceRatioBreak);
  if (settings.params.features.type == FeatureType::haar)
    add("--three-band-weight", settings.params.features.threeBandWeight);
  if (settings.oldFormat) flags.emplace_back("-baseFormatSave");
  if (settings.maxImageSize > 0) add("--max-image-size", settings.maxImageSize);
  if (settings.reading.frameStep > 1) add("--frame-step", settings.reading.frameStep);
  if (settings.reading.bitDepth > 0) add("--bit-depth", settings.reading.bitDepth);
  for (const std::string& label : settings.reading.classes) add("--class", label);
  return flags;
}

std::string Manifest::json(std::string_view model, std::string_view earlier) const {
  Json inputs{{"positives", describeInput(settings.allPositives(), positives)},
              {"backgrounds", describeInput(settings.allNegatives(), backgrounds)}};
  if (!settings.recipe.hardNegatives.empty())
    inputs["hard_negatives"] = describeInput(settings.recipe.hardNegatives, hardNegatives);
  if (base != nullptr) {
    Json& extended = inputs["extended_model"] = describeInput({settings.recipe.baseModel}, {});
    extended["hash"] = hashOfText(cascadeXml(*base));
  }
  std::vector<std::string> flags = modelFlags(settings);
  for (const std::string& recorded : recordedFlags) {
    if (withoutValue(recorded) == "-numStages") continue;
    const auto same = std::ranges::find(flags, withoutValue(recorded), withoutValue);
    (same == flags.end() ? flags.emplace_back() : *same) = recorded;
  }
  if (const Json before = Json::parse(earlier, nullptr, false);
      before.contains("inputs") && before.contains("options")) {
    inputs = before["inputs"];
    const auto isPortable = [](const auto& list) {
      return std::find(list.begin(), list.end(), "--portable") != list.end();
    };
    if (isPortable(before["options"]) && !isPortable(flags)) flags.emplace_back("--portable");
  }
  Json all{{"format_version", manifestFormatVersion},
           {"version", CASCADE_VERSION},
           {"model_hash", hashOfText(model)},
           {"seed", std::to_string(settings.seed)},
           {"options", flags},
           {"inputs", inputs}};
  if (assessment) all["assessment"] = assessment->json();
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string Manifest::withModel(std::string_view json, std::string_view model) {
  Json all = Json::parse(json);
  all["model_hash"] = hashOfText(model);
  return all.dump(2) + "\n";
}

bool Manifest::hasString(std::string_view json, const std::string& text) {
  return json.find(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)) != std::string_view::npos;
}

bool Manifest::isOfModel(std::string_view json, std::string_view model) {
  return hasString(json, hashOfText(model));
}

std::string inputHashes(const TrainingSettings& settings) {
  std::vector<std::string> training = modelFlags(settings);
  // What these leave to the data differs from their defaults.
  for (const char* flag : {"-w", "-h", "-numPos", "-numNeg"})
    training.emplace_back(settings.choosesFromData() && !settings.givenFlags.contains(flag) ? "chosen"
                                                                                            : "given");
  // A recipe fits its values to the data, so a flag that is given may differ from the same one left out.
  for (const std::string& flag :
       settings.recipe.isClassic() ? std::vector<std::string>() : recipeFlags(settings))
    training.emplace_back(settings.givenFlags.contains(withoutValue(flag)) ? "given" : "chosen");
  training.push_back(std::to_string(settings.threeBandWeight.value_or(0)));
  training.push_back(hashOfFiles(inputFilesOf(settings)));
  if (!settings.recipe.hardNegatives.empty()) {
    ReadSettings reading = settings.reading;
    reading.streamVideos = true;
    training.push_back(
        hashOfFiles(filesOf(readDatasets(settings.recipe.hardNegatives, reading, Purpose::backgrounds))));
  }
  if (!settings.recipe.baseModel.empty())
    training.push_back(hashOfFiles({modelFileAt(settings.recipe.baseModel)}));
  std::vector<fs::path> truth = settings.validation;
  // A sweep may choose the class for validate-cascade alone.
  ReadSettings ofTruth = settings.reading;
  ofTruth.classRule = ClassRule::never;
  if (!truth.empty())
    std::ranges::move(filesOf(ValidationSet(truth, {}, ofTruth).images()), std::back_inserter(truth));
  return fmt::format("training {}\nvalidation {}\n", hashOfText(fmt::format("{}", fmt::join(training, "\n"))),
                     hashOfFiles(truth));
}

}  // namespace cascade
