#include "trainer/backend/cascade_engines.hpp"

#include "features/base/processor.hpp"
#include "trainer/boosting/feature_screen.hpp"
#include "trainer/detection/window_detector.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

CascadeEngines makeCpuEngines(size_t featureBudgetBytes) {
  return {cpuDescription(), makeCpuScanner(), makeCpuScreen(featureBudgetBytes), makeCpuDetector};
}

}  // namespace cascade
