#include "trainer/backend.hpp"

#include <unistd.h>

#include "features/vector_instructions.hpp"
#include "trainer/boosting/cpu_screen.hpp"
#include "trainer/detection/cpu_detector.hpp"
#include "trainer/mining/cpu_scanner.hpp"

namespace cascade {

size_t hostMemoryBytes() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

Backend makeCpuBackend(size_t featureBudgetBytes) {
  return {cpuDescription(), makeCpuScanner(), makeCpuScreen(featureBudgetBytes), makeCpuDetector};
}

}  // namespace cascade
