#pragma once

#include <tbb/task_arena.h>

#include <future>
#include <optional>

#include "features/base/device_queue.hpp"
#include "features/base/log.hpp"
#include "samples/io/output_guard.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/backend/memory_limit.hpp"
#include "trainer/interface/events.hpp"

namespace cascade {

/// What one call of the library runs on and reports to. gpu/ makes it from the caller's Context, so the
/// trainer needs to know nothing of CUDA. By default it is silent, on the CPU.
struct Runtime {
  EventSink emit = [](const Event&) {};
  Log log = {};
  std::stop_token stop = {};
  MemoryLimit memory = {};  ///< of the host
  /// Keeps outputs from replacing inputs, or other files of the user's.
  std::shared_ptr<OutputGuard> guard = std::make_shared<OutputGuard>();
  std::shared_ptr<tbb::task_arena> arena = {};  ///< set only where the threads are limited

  /// Gives the CPU, or a new CUDA stream, for HOG, SURF and filters. Each thread needs its own.
  std::function<BasicDevice()> openDevice = cpuDevice;
  /// Whether HOG or SURF on so many pixels should stay on the CPU, since a GPU would not repay its start.
  std::function<bool(double pixels)> staysOnCpu = [](double) { return false; };
  /// What starting a GPU takes. Set only where the caller has left the choice of device open.
  std::optional<Seconds> gpuStart = {};
  std::function<CascadeEngines()> openEngines = [] { return makeCpuEngines(); };
  std::shared_future<CascadeEngines> enginesToCome = {};

  /// Starting a GPU takes long, so this does it on another thread, while the caller reads its inputs.
  void startEngines() {
    if (!enginesToCome.valid()) enginesToCome = std::async(std::launch::async, openEngines);
  }
  const CascadeEngines& engines() {
    startEngines();
    return enginesToCome.get();
  }

  /// Parallel loops inside `work` keep to the allowed threads.
  template <class Work>
  auto run(const Work& work) const {
    return arena ? arena->execute(work) : work();
  }
};

}  // namespace cascade
