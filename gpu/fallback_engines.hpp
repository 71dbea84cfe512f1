#pragma once

#include "trainer/backend/cascade_engines.hpp"

namespace cascade {

/// Returns the next engines to try, each with less GPU memory than the last. Throws when none are left.
using NextEngines = std::function<CascadeEngines()>;

/// Returns engines that survive running out of GPU memory: they drop the current engines with all their
/// caches, take the next, and repeat the call. Engines cannot change a result, so the caller need not know.
CascadeEngines withFallbacks(NextEngines next);

}  // namespace cascade
