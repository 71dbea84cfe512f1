#include "trainer/training/async_saver.hpp"

#include <utility>

namespace cascade {

void AsyncSaver::start(std::function<Event()> write) {
  wait();
  writing_ = std::async(std::launch::async, std::move(write));
}

void AsyncSaver::emit(const Event& event) {
  // Held events go out with the next one, and after mining that may be long in coming.
  const bool isOfMining =
      std::holds_alternative<StageStarted>(event) || std::holds_alternative<PositivesTaken>(event) ||
      std::holds_alternative<MiningProgress>(event) || std::holds_alternative<TimeLeft>(event);
  if (isOfMining && writing_.valid() && writing_.wait_for(Seconds(0)) != std::future_status::ready)
    return held_.push_back(event);
  wait();
  sink_(event);
}

void AsyncSaver::wait() {
  if (!writing_.valid()) return;
  const std::deque<Event> held = std::exchange(held_, {});
  sink_(timed(waited_, [&] { return writing_.get(); }));
  for (const Event& event : held) sink_(event);
}

}  // namespace cascade
