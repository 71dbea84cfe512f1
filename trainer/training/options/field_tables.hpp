#pragma once

// The one table of the library's options. Fields refer to the options that they were made of.

#include "trainer/backend/object_detector.hpp"
#include "trainer/training/options/field.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

Fields fieldsOf(ReadOptions& options);
Fields fieldsOf(TrainOptions& options);
Fields fieldsOf(DetectOptions& options);
Fields fieldsOf(ValidateOptions& options);
/// Those of `settings.given`, with `apply` and `setting`.
Fields fieldsOf(TrainingSettings& settings);

inline Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Throws a UsageError if a value is out of its range.
template <class Options>
void requireValidFields(Options options) {
  for (const Field& each : fieldsOf(options)) {
    each.requireValid();
    if (each.dataset != nullptr) requireValidFields(each.dataset->reading);
  }
}

/// With the defaults of the first model. Throws a UsageError unless the options suit the models.
DetectSettings detectSettings(const DetectOptions& options, std::span<const DetectionModel> models);

/// The library's `text`, with the flag in place of each option's `name`. `others` are a program's own fields.
std::string withFlags(std::string_view text, const Fields& others = {});

}  // namespace cascade
