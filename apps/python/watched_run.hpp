#pragma once

#include "apps/python/conversions.hpp"
#include "gpu/interface/train_cascade.hpp"
#include "trainer/report/event_json.hpp"

namespace cascade::python {

/// Never fails on a text that is not UTF-8.
std::string jsonText(const nlohmann::ordered_json& json);

/// Does `work` on another thread, since Python runs signal handlers only on its main one. This thread gives
/// `listener` each event as JSON, while the work waits. If the listener or a signal handler raises, the work
/// is stopped, and that is thrown.
void runWatched(Context context, const py::function& listener,
                const std::function<void(const Context&)>& work);

}  // namespace cascade::python
