#include "trainer/backend/backend.hpp"

#include "features/processor.hpp"
#include "trainer/boosting/cpu_screen.hpp"
#include "trainer/detection/cpu_detector.hpp"
#include "trainer/mining/cpu_scanner.hpp"

namespace cascade {

Backend makeCpuBackend(size_t featureBudgetBytes) {
  return {cpuDescription(), makeCpuScanner(), makeCpuScreen(featureBudgetBytes), makeCpuDetector};
}

}  // namespace cascade
