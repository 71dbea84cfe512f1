#pragma once

// What a model was made from. docs/files.md has the format.

#include "samples/io/fingerprint.hpp"
#include "trainer/model/whole_detector.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// What is not known is left out: a folder of opencv_traincascade's records no inputs.
struct Manifest {
  const TrainingSettings& settings;
  std::optional<Fingerprint> positives = {};
  std::optional<Fingerprint> backgrounds = {};
  std::optional<Fingerprint> hardNegatives = {};
  const FinishedModel* base = nullptr;
  std::optional<Assessment> assessment = {};
  std::vector<std::string> recordedFlags =
      {};  ///< a folder's record of its recipe, which outranks `settings`
  std::shared_ptr<const WholeDetector> whole = {};

  /// `model` is the text of cascade.xml. An export takes what only training knew from the `earlier` manifest,
  /// which may be empty.
  std::string json(std::string_view model, std::string_view earlier) const;
  /// `json` with a record of `whole`, in place of one of another detector.
  std::string withDetector(const std::string& json) const;
  /// The manifest for another spelling of its model.
  static std::string withModel(std::string_view json, std::string_view model);
  /// The one class that its model was trained on, if that was named.
  static std::optional<std::string> labelIn(std::string_view json);
  static bool hasString(std::string_view json, const std::string& text);
  static bool isOfModel(std::string_view json, std::string_view model);
};

}  // namespace cascade
