#pragma once

#include <spdlog/logger.h>

#include "trainer/backend/stopwatch.hpp"

namespace cascade {

/// One line on a terminal, below the other output. It shows the time that a recipe's run has left, or else
/// how far the mining of a stage is.
class ProgressLine {
 public:
  ProgressLine();

  /// Prints `text`, which reports the event, and keeps the line below it.
  void update(const Event& event, const std::string& text);

 private:
  void draw(const std::string& line);

  spdlog::logger terminal_;
  Stopwatch sinceEvent_;
  Seconds nextDrawAt_{};
  Stopwatch sinceEstimate_;
  Seconds left_{};
  std::string shown_;
};

}  // namespace cascade
