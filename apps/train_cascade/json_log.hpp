#pragma once

#include <memory>

#include "trainer/report/event_json.hpp"

namespace cascade {

/// Appends one JSON object a line: the events, and the diagnostics. docs/batches.md lists them.
class JsonLog {
 public:
  /// Until this is called, nothing is written.
  void open(const std::filesystem::path& path);

  /// These two throw if the file cannot be written.
  void add(const Event& event);
  void add(const Timings& timings);
  /// The last line. Any thread may call it.
  void addExit(int code);

 private:
  class Lines;
  std::shared_ptr<Lines> lines_;
  EventJson asJson_;
};

}  // namespace cascade
