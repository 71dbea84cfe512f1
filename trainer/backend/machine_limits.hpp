#pragma once

#include <cstdint>
#include <filesystem>

namespace cascade {

/// What Linux lets this process have. Containers, systemd and Slurm set limits through cgroups.
struct MachineLimits {
  size_t freeBytes = SIZE_MAX;      ///< of the whole machine, with caches that can be dropped
  size_t allottedBytes = SIZE_MAX;  ///< by the tightest cgroup
  int allottedCores = INT32_MAX;    ///< by the tightest quota of processor time, rounded up
};

/// `root` holds proc/ and sys/.
MachineLimits readMachineLimits(const std::filesystem::path& root = "/");

/// The memory that this process has now, without the files that it maps.
size_t ownResidentBytes();

/// The allocator keeps what each thread has freed, where other threads cannot use it.
void returnFreedMemory();

}  // namespace cascade
