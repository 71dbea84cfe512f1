#pragma once

#include "trainer/events.hpp"

namespace cascade {

/// Completes "Training ended because". `ratio` is the last acceptance ratio.
std::string explain(StopReason reason, const TrainOptions& options, double ratio);

}  // namespace cascade
