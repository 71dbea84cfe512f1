#include "trainer/backend/machine_limits.hpp"

#include <malloc.h>

#include <algorithm>
#include <fstream>

#include "features/base/geometry.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Of a line such as "MemAvailable: 1024 kB".
size_t bytesAfter(std::string_view key, const fs::path& path, size_t otherwise) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (size_t kibibytes = 0; word == key && file >> kibibytes) return kibibytes << 10;
  }
  return otherwise;
}

/// Takes the files of both cgroup versions. No limit is "max", or -1.
void tighten(MachineLimits& limits, const fs::path& group) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (size_t bytes = 0; std::ifstream(group / name) >> bytes)
      limits.allottedBytes = std::min(limits.allottedBytes, bytes);
  }
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.allottedCores = static_cast<int>(std::min<int64_t>(limits.allottedCores, divideUp(quota, period)));
}

}  // namespace

MachineLimits readMachineLimits(const fs::path& root) {
  MachineLimits limits{.freeBytes = bytesAfter("MemAvailable:", root / "proc/meminfo", SIZE_MAX)};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    // A parent's limit holds too. In a container, only the top of the path may be there.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const fs::path& name : fs::path(path).relative_path()) tighten(limits, group /= name);
  }
  return limits;
}

void returnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

size_t ownResidentBytes() { return bytesAfter("RssAnon:", "/proc/self/status", 0); }

}  // namespace cascade
