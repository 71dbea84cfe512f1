#include "apps/train_cascade/progress_line.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace cascade {

ProgressLine::ProgressLine() : terminal_("progress", std::make_shared<spdlog::sinks::stderr_sink_st>()) {
  // The cursor rests at the line's start, so that an error overwrites the progress.
  terminal_.set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%v\033[K\r", spdlog::pattern_time_type::local, ""));
}

void ProgressLine::update(const Event& event) {
  const auto* progress = std::get_if<MiningProgress>(&event);
  if (progress == nullptr) {
    if (std::exchange(visible_, false)) terminal_.info("");
    mining_ = {};
    nextDrawAt_ = {};
    return;
  }
  const Seconds elapsed = mining_.elapsed();
  if (elapsed < nextDrawAt_) return;
  nextDrawAt_ = elapsed + Seconds(0.1);
  const double rate = static_cast<double>(progress->scanned) / elapsed.count();
  terminal_.info("mining: {:.1f} of {:.1f} million windows, {:.1f} million windows/s, {:.0f} s left",
                 static_cast<double>(progress->scanned) / 1e6, static_cast<double>(progress->planned) / 1e6,
                 rate / 1e6, static_cast<double>(progress->planned - progress->scanned) / rate);
  visible_ = true;
}

}  // namespace cascade
