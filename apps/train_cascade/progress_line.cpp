#include "apps/train_cascade/progress_line.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "apps/common/program.hpp"
#include "trainer/training/method/time_estimate.hpp"

namespace cascade {

ProgressLine::ProgressLine() : terminal_("progress", std::make_shared<spdlog::sinks::stderr_sink_st>()) {
  // The cursor rests at the line's start, so that an error overwrites the progress.
  terminal_.set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%v\033[K\r", spdlog::pattern_time_type::local, ""));
}

void ProgressLine::draw(const std::string& line) {
  if (std::exchange(shown_, line) != line) terminal_.info(line);
}

void ProgressLine::update(const Event& event, const std::string& text) {
  const auto* progress = std::get_if<MiningProgress>(&event);
  if (const auto* estimate = std::get_if<TimeLeft>(&event)) {
    left_ = estimate->time;
    sinceEstimate_ = {};
  }
  if (progress == nullptr) {
    draw("");
    printNow(text);
    sinceEvent_ = {};
    nextDrawAt_ = {};
  }
  if (left_ > Seconds(0))
    return draw(fmt::format("training: about {} left", durationInWords(left_ - sinceEstimate_.elapsed())));
  const Seconds elapsed = sinceEvent_.elapsed();
  if (progress == nullptr || elapsed < nextDrawAt_) return;
  nextDrawAt_ = elapsed + Seconds(0.1);
  const double rate = static_cast<double>(progress->scanned) / elapsed.count();
  draw(fmt::format("mining: {:.1f} of {:.1f} million windows, {:.1f} million windows/s, {:.0f} s left",
                   static_cast<double>(progress->scanned) / 1e6, static_cast<double>(progress->planned) / 1e6,
                   rate / 1e6, static_cast<double>(progress->planned - progress->scanned) / rate));
}

}  // namespace cascade
