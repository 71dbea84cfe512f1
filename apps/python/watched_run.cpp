#include "apps/python/watched_run.hpp"

#include <condition_variable>
#include <future>
#include <thread>

#include "apps/python/gil.hpp"

namespace cascade::python {
namespace {

/// Hands one event at a time from the work to the thread that watches it.
class Handover {
 public:
  struct News {
    std::string event;  ///< empty if there is none
    bool isFinished = false;
  };

  /// Returns when the event has been dealt with, or nobody listens any more.
  void post(std::string event, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    news_.event = std::move(event);
    changed_.notify_all();
    changed_.wait(lock, stop, [this] { return news_.event.empty(); });
  }
  void finish() {
    const std::scoped_lock lock(mutex_);
    news_.isFinished = true;
    changed_.notify_all();
  }

  News await(std::chrono::milliseconds longest) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, longest, [this] { return news_.isFinished || !news_.event.empty(); });
    return news_;
  }
  void acknowledge() {
    const std::scoped_lock lock(mutex_);
    news_.event.clear();
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  News news_;
};

void deliverUntilFinished(Handover& handover, const py::function& listener) {
  constexpr std::chrono::milliseconds betweenSignalChecks{50};
  for (Handover::News news; !news.isFinished;) {
    news = withoutGil([&] { return handover.await(betweenSignalChecks); });
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (news.event.empty()) continue;
    listener(news.event);
    handover.acknowledge();
  }
}

}  // namespace

std::string jsonText(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void runWatched(Context context, const py::function& listener,
                const std::function<void(const Context&)>& work) {
  Handover handover;
  EventJson asJson;
  std::packaged_task<void(const Context&)> task(work);
  std::future<void> outcome = task.get_future();
  std::jthread worker([&](const std::stop_token& stop) {
    context.stop = stop;
    context.onEvent = [&](const Event& event) {
      if (const auto json = asJson(event); !json.is_null()) handover.post(jsonText(json), stop);
    };
    task(context);
    handover.finish();
  });
  try {
    deliverUntilFinished(handover, listener);
  } catch (const std::exception&) {
    worker.request_stop();
    withoutGil([&] { worker.join(); });
    throw;
  }
  outcome.get();
}

}  // namespace cascade::python
