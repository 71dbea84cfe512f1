#pragma once

// What a model was made from. docs/files.md has the format.

#include "samples/io/fingerprint.hpp"
#include "trainer/model/finished_model.hpp"
#include "trainer/training/options/settings.hpp"
#include "trainer/validation/assessment.hpp"

namespace cascade {

/// The options that decide the model, as flags that would set them.
std::vector<std::string> modelFlags(const TrainingSettings& settings);

/// What is not known is left out: a folder of opencv_traincascade's records no inputs.
struct Manifest {
  const TrainingSettings& settings;
  std::optional<Fingerprint> positives = {};
  std::optional<Fingerprint> backgrounds = {};
  std::optional<Fingerprint> hardNegatives = {};
  const FinishedModel* base = nullptr;
  std::optional<Assessment> assessment = {};
  std::vector<std::string> recordedFlags = {};  ///< a folder's record of its recipe, which outranks `options`

  /// `model` is the text of cascade.xml. An export takes what only training knew from the `earlier` manifest,
  /// which may be empty.
  std::string json(std::string_view model, std::string_view earlier) const;
  /// The manifest for another spelling of its model.
  static std::string withModel(std::string_view json, std::string_view model);
  static bool hasString(std::string_view json, const std::string& text);
  static bool isOfModel(std::string_view json, std::string_view model);
};

/// Two lines: a hash of the options and files that decide the model, and one of the `--validate` set.
std::string inputHashes(const TrainingSettings& settings);

}  // namespace cascade
