#pragma once

#include "trainer/backend/cascade_engines.hpp"

namespace cascade {

/// Gives the back ends to try, each with less memory than the one before. It throws when there is none left.
using NextEngines = std::function<CascadeEngines()>;

/// Whenever the device runs out of memory, it drops all that it has there, takes the next back end, and
/// repeats the call. No back end can change a result, so nothing else need know.
CascadeEngines withFallbacks(NextEngines next);

}  // namespace cascade
