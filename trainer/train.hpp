#pragma once

#include <stop_token>

#include "trainer/backend/backend.hpp"
#include "trainer/method/timings.hpp"

namespace cascade {

/// Trains or resumes the cascade in `options.folder`. It returns once cascade.xml is written, and throws
/// otherwise. `backend` is asked for after the inputs are read, so that a device can start meanwhile.
Timings train(const TrainOptions& options, const std::function<Backend&()>& backend, const EventSink& emit,
              const std::stop_token& stop = {});

}  // namespace cascade
