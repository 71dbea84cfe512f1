#pragma once

#include <string>

#include "apps/train_cascade/command_line.hpp"
#include "trainer/training/method/events.hpp"

namespace cascade {

/// What opencv_traincascade prints at this point, which may be nothing. Scripts parse these lines.
std::string classicReport(const Event& event, BufferHints buffers);

}  // namespace cascade
