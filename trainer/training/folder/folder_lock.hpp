#pragma once

#include "features/base/files.hpp"
#include "features/base/log.hpp"

namespace cascade {

/// Keeps other trainers out of a folder while it lives. The system releases it if the process dies.
class FolderLock {
 public:
  /// Throws if another has it.
  explicit FolderLock(const std::filesystem::path& folder, const Log& log = {});
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path path_;
  File file_;
};

}  // namespace cascade
