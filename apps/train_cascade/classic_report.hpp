#pragma once

#include <string>

#include "apps/train_cascade/command_line.hpp"
#include "trainer/interface/events.hpp"

namespace cascade {

/// What opencv_traincascade prints at this point, which may be nothing. Scripts parse these lines.
std::string classicReport(const Event& event, const TrainCommand& command);

}  // namespace cascade
