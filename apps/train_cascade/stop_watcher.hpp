#pragma once

#include <functional>
#include <stop_token>
#include <thread>

namespace cascade {

/// Asks training to stop on SIGINT, on SIGTERM, and when nobody reads its output any more. There may be only
/// one.
class StopWatcher {
 public:
  /// If the watcher still lives a second after asking, it calls `lastWords` and ends the process with
  /// `interruptedExitCode`. The training folder is whole at any moment.
  explicit StopWatcher(std::function<void()> lastWords);
  StopWatcher(const StopWatcher&) = delete;
  StopWatcher& operator=(const StopWatcher&) = delete;
  ~StopWatcher();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  void watch();

  std::function<void()> lastWords_;
  std::stop_source stop_;
  int ended_;
  std::thread thread_;
};

}  // namespace cascade
