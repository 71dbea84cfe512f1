#include "trainer/training/input_hashes.hpp"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include "trainer/training/inputs/training_inputs.hpp"
#include "trainer/training/options/option_values.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Of their bytes and order. A folder or a missing file counts as empty.
std::string hashOfFiles(const std::vector<fs::path>& files) {
  std::vector<uint64_t> hashes(files.size());
  tbb::parallel_for(size_t{0}, files.size(), [&](size_t i) {
    if (isFile(files[i])) hashes[i] = hashOfFile(files[i]);
  });
  return inHex(hashBytes(std::as_bytes(std::span(hashes))));
}

}  // namespace

std::string inputHashes(const TrainingSettings& settings) {
  const TrainOptions& given = settings.given;
  std::vector<std::string> training = asFlags(modelValues(settings));
  // What is left to the data may differ from the same value given.
  for (const std::optional<int>& value : {given.width, given.height, given.numPos, given.numNeg})
    training.emplace_back(settings.choosesFromData() && !value ? "chosen" : "given");
  for (const auto& [name, value] : settings.augments ? recipeValues(settings) : OptionValues())
    training.emplace_back(name != "portable" && isGivenFlag(given, flagOf(name)) ? "given" : "chosen");
  training.push_back(std::to_string(given.threeBandWeight.value_or(0)));
  if (mayTrainWhole(settings))
    training.push_back(fmt::format("refiner {} {}", given.refiner, given.refinerSteps.value_or(0)));
  training.push_back(hashOfFiles(inputFilesOf(settings)));
  if (!given.hardNegatives.empty())
    training.push_back(
        hashOfFiles(filesOf(readDataset(given.hardNegatives, Purpose::backgrounds, {.streamVideos = true}))));
  if (!given.extend.empty()) training.push_back(hashOfFiles({modelFileAt(given.extend)}));
  // A sweep may choose the class for validate-cascade alone.
  const ValidationSet set(given.validate, {}, {.classRule = ClassRule::never});
  std::vector<fs::path> truth = given.validate.paths;
  std::ranges::move(filesOf(set.images()), std::back_inserter(truth));
  return fmt::format("training {}\nvalidation {}\n", hashOfText(fmt::to_string(fmt::join(training, "\n"))),
                     hashOfFiles(truth));
}

}  // namespace cascade
