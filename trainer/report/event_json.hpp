#pragma once

#include <nlohmann/json.hpp>

#include "trainer/interface/events.hpp"

namespace cascade {

/// Turns the events of one run into the objects of docs/batches.md, for the JSON log and for Python.
class EventJson {
 public:
  /// Null for those that only a progress display needs.
  nlohmann::ordered_json operator()(const Event& event);

 private:
  int64_t stage_ = 0;
};

const char* stopKey(StopReason reason);

}  // namespace cascade
