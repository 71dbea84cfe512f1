#pragma once

#include <deque>
#include <future>

#include "trainer/backend/stopwatch.hpp"

namespace cascade {

/// Syncs a stage's files while the next stage is mined. Events wait for that, so that none tells of progress
/// which is not on the disk.
class AsyncSaver {
 public:
  /// The time that the caller waits for the disk is added to `waited`.
  AsyncSaver(const EventSink& sink, Seconds& waited) : sink_(sink), waited_(waited) {}

  /// `write` runs on another thread, and returns the event that reports it.
  void start(std::function<Event()> write);
  void emit(const Event& event);
  /// Throws what `write` threw.
  void wait();

 private:
  const EventSink& sink_;
  Seconds& waited_;
  std::future<Event> writing_;
  std::deque<Event> held_;
};

}  // namespace cascade
