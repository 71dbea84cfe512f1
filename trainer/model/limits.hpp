#pragma once

#include <cfloat>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// Trees stop here whatever `maxDepth` says, as in opencv_traincascade.
inline constexpr int deepestTree = 25;

inline constexpr int mostSamplesPerClass = 5'000'000;

struct Range {
  double least = -FLT_MAX;
  double most = FLT_MAX;
};

// Each throws a UsageError that names the option.
void requireInRange(const std::string& name, double value, Range range);
void requireValidWindow(Size window);
void requireTrainable(const ModelParams& params);

}  // namespace cascade
