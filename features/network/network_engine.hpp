#pragma once

#include <functional>
#include <memory>

namespace cascade {

struct TaskPlan;

/// A device's memory and arithmetic, for networks. It serves one thread at a time, in the order of the calls.
class NetworkEngine {
 public:
  virtual ~NetworkEngine() = default;

  /// Zeros, which last as long as the engine.
  virtual void* allocate(size_t bytes) = 0;
  /// `from` may change as soon as this returns.
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  /// Gives a function that starts the tasks. It must not outlive the engine.
  virtual std::function<void()> prepare(const TaskPlan& plan) = 0;

  /// How many lanes of a plan it works on at once, and how many crops suit one when a network only runs.
  virtual int laneCount() const = 0;
  virtual int cropsPerLane() const = 0;
};

using NetworkEngineMaker = std::function<std::unique_ptr<NetworkEngine>()>;

/// Calls the work with a device's maker of engines. If a GPU runs out of memory, it calls it again with
/// another.
using NetworkHost = std::function<void(const std::function<void(const NetworkEngineMaker&)>&)>;

std::unique_ptr<NetworkEngine> makeCpuNetworkEngine();

inline NetworkHost hostOf(NetworkEngineMaker make) {
  return [make = std::move(make)](const auto& work) { work(make); };
}

}  // namespace cascade
