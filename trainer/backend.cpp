#include "trainer/backend.hpp"

#include <fmt/format.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include "features/vector_instructions.hpp"
#include "trainer/boosting/cpu_screen.hpp"
#include "trainer/detection/cpu_detector.hpp"
#include "trainer/mining/cpu_scanner.hpp"

namespace cascade {

size_t hostMemoryBytes() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

Backend makeCpuBackend(size_t featureBudgetBytes) {
  const size_t threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return {fmt::format("CPU, {} thread{}, {}", threads, threads == 1 ? "" : "s", vectorInstructionsName()),
          makeCpuScanner(), makeCpuScreen(featureBudgetBytes), makeCpuDetector};
}

}  // namespace cascade
