#pragma once

// The values that are in force, for a folder's records and for comparing one run with another.

#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Those that params.xml holds.
OptionValues paramValues(const ModelParams& params);
/// Those that recipe.xml holds.
OptionValues recipeValues(const TrainingSettings& settings);
/// All that decide the model.
OptionValues modelValues(const TrainingSettings& settings);

/// Records store an option as a user would type it, with its value after a space.
std::vector<std::string> asFlags(const OptionValues& values);
std::string flagOf(const std::string& name);
inline std::string withoutValue(const std::string& flag) { return flag.substr(0, flag.find(' ')); }
/// Whether the caller gave the option that such a record is of.
bool isGivenFlag(TrainOptions given, const std::string& flag);

}  // namespace cascade
