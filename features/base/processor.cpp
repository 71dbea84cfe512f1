#include "features/base/processor.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <sys/auxv.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

namespace cascade {

#if HWY_ARCH_ARM_A64 && HWY_TARGETS == HWY_NEON
/// Highway 1.0.3 finds no NEON on a processor without AES, such as a Raspberry Pi 4's, and then warns and
/// lists no instruction set. We use no AES.
[[gnu::constructor]] static void assumeNeon() {
  if ((getauxval(AT_HWCAP) & HWCAP_AES) == 0) hwy::SetSupportedTargetsForTest(HWY_NEON);
}
#endif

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
