#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "samples/formats/read_dataset.hpp"
#include "samples/io/output_guard.hpp"
#include "trainer/backend/memory_limit.hpp"
#include "trainer/model/cascade.hpp"
#include "trainer/training/options/check_options.hpp"
#include "trainer/training/options/recipe.hpp"

namespace cascade {

struct TrainingSettings {
  std::filesystem::path folder;
  std::filesystem::path vecFile;
  std::filesystem::path backgroundList;
  std::vector<std::filesystem::path> positives;  ///< in any form, besides `vecFile`
  std::vector<std::filesystem::path> negatives;
  std::vector<std::filesystem::path> validation;
  CheckOptions checks;  ///< of the finished model, on `validation`
  ReadSettings reading;
  int maxImageSize = 0;  ///< of backgrounds; 0 means no limit
  std::optional<int> threeBandWeight;
  int positiveCount = 2000;  ///< per stage
  int negativeCount = 1000;
  int stageCount = 20;
  double acceptanceRatioBreak = -1;  ///< off when negative
  bool oldFormat = false;
  bool restart = false;
  uint64_t seed = 0;   ///< the classic method draws no random numbers
  MemoryLimit memory;  ///< of the host
  ModelParams params;
  RecipeSettings recipe;
  /// The flags that the user gave, so that those which a resumed folder overrides can be reported.
  std::set<std::string> givenFlags;
  std::shared_ptr<OutputGuard> guard = std::make_shared<OutputGuard>();

  /// With only -vec and -bg, opencv_traincascade's defaults stand.
  bool choosesFromData() const { return !positives.empty() || !negatives.empty() || !recipe.isClassic(); }
  std::vector<std::filesystem::path> allPositives() const { return joined(vecFile, positives); }
  std::vector<std::filesystem::path> allNegatives() const { return joined(backgroundList, negatives); }

 private:
  static std::vector<std::filesystem::path> joined(const std::filesystem::path& first,
                                                   std::vector<std::filesystem::path> rest) {
    if (!first.empty()) rest.insert(rest.begin(), first);
    return rest;
  }
};

/// Throws a UsageError that names the flag, unless the options can be used.
void checkOptions(const TrainingSettings& settings);

}  // namespace cascade
