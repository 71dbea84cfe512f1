#pragma once

#include "trainer/model/cascade.hpp"

namespace cascade {

/// Trees stop here whatever `maxDepth` says, as in opencv_traincascade.
inline constexpr int deepestTree = 25;

inline constexpr int mostSamplesPerClass = 5'000'000;

/// Throws a UsageError that names -w or -h, unless a cascade can have this window.
void requireValidWindow(Size window);

/// Throws a UsageError that names the flag, unless a model can be trained with `params`.
void requireTrainable(const ModelParams& params);

/// Throws a UsageError that names `flag`, unless `value` is from `least` to `most`.
void requireInRange(const char* flag, int value, int least, int most = INT32_MAX);

}  // namespace cascade
