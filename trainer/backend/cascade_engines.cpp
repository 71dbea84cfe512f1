#include "trainer/backend/cascade_engines.hpp"

#include "features/base/processor.hpp"
#include "trainer/boosting/cpu_screen.hpp"
#include "trainer/detection/cpu_detector.hpp"
#include "trainer/mining/cpu_scanner.hpp"

namespace cascade {

CascadeEngines makeCpuEngines(size_t featureBudgetBytes) {
  return {cpuDescription(), makeCpuScanner(), makeCpuScreen(featureBudgetBytes), makeCpuDetector};
}

}  // namespace cascade
