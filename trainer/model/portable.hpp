#pragma once

// What small devices and readers of the old format accept.

#include "trainer/model/cascade.hpp"

namespace cascade {

inline constexpr int mostPortableStumps = 255;

/// Throws a UsageError that names the flag, unless the options give a portable model.
void requirePortableParams(const ModelParams& params);

void requirePortableWindow(Size window);
/// With much the same shape.
Size shrunkToPortable(Size window);

/// Empty if it is portable.
std::string whyNotPortable(const FinishedModel& model);

/// Halves the leaves and the threshold until that is small enough, which changes no decision.
void fitPortableRange(Stage& stage);

}  // namespace cascade
