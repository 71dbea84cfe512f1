#pragma once

#include "trainer/backend/runtime.hpp"
#include "trainer/interface/tuning.hpp"
#include "trainer/model.hpp"
#include "trainer/training/options/field.hpp"

namespace cascade {

Fields fieldsOf(TuneOptions& options);

/// The work of `tune`.
Tuning tuneWith(const Model& model, const Dataset& truth, const TuneOptions& options, Runtime& runtime);

/// Sorts the settings by their time, and finds the unbeaten ones and the best.
Tuning rankSettings(std::vector<TunedSetting> settings, std::optional<double> milliseconds);

}  // namespace cascade
