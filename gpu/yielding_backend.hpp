#pragma once

#include "trainer/backend/backend.hpp"

namespace cascade {

/// Gives the back ends to try, each with less memory than the one before. It throws when there is none left.
using NextBackend = std::function<Backend()>;

/// Whenever the device runs out of memory, it drops all that it has there, takes the next back end, and
/// repeats the call. No back end can change a result, so nothing else need know.
Backend makeYieldingBackend(NextBackend next);

}  // namespace cascade
