#pragma once

#include <stop_token>

#include "trainer/backend.hpp"
#include "trainer/timings.hpp"

namespace cascade {

/// Throws a UsageError that names the flag, unless the options can be used.
void checkOptions(const TrainOptions& options);

/// Trains or resumes the cascade in `options.folder`. It returns once cascade.xml is written, and throws
/// otherwise. `backend` is asked for after the inputs are read, so that a device can start meanwhile.
Timings train(const TrainOptions& options, const std::function<Backend&()>& backend, const EventSink& emit,
              const std::stop_token& stop = {});

}  // namespace cascade
