#pragma once

#include <stop_token>

#include "trainer/backend/cascade_engines.hpp"
#include "trainer/training/method/timings.hpp"

namespace cascade {

/// Trains or resumes the cascade in `options.folder`. It returns once cascade.xml is written, and throws
/// otherwise. `backend` is asked for after the inputs are read, so that a device can start meanwhile.
Timings train(const TrainingSettings& settings, const std::function<CascadeEngines&()>& engines,
              const EventSink& emit, const std::stop_token& stop = {});

}  // namespace cascade
