#pragma once

#include <spdlog/logger.h>

#include "trainer/method/timings.hpp"

namespace cascade {

/// One line on a terminal that is redrawn while negatives are mined, and erased by any other event.
class ProgressLine {
 public:
  ProgressLine();

  void update(const Event& event);

 private:
  spdlog::logger terminal_;
  Stopwatch mining_;
  Seconds nextDrawAt_{};
  bool visible_ = false;
};

}  // namespace cascade
