#include "features/base/processor.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace cascade {

size_t allowedThreads() {
  return std::min<size_t>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                          tbb::this_task_arena::max_concurrency());
}

std::string cpuDescription() {
  const size_t threads = allowedThreads();
  const std::string name = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return fmt::format("CPU, {} thread{}, {}", threads, threads == 1 ? "" : "s",
                     name.starts_with("AVX3") ? "AVX-512" : name);
}

}  // namespace cascade
