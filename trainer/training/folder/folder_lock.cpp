#include "trainer/training/folder/folder_lock.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>

#include "features/base/errors.hpp"

namespace cascade {

// A file, since NFS does not share a lock on a folder between hosts.
FolderLock::FolderLock(const std::filesystem::path& folder, const Log& log)
    : path_(folder / ".train-cascade.lock") {
  // The holder before may have removed the file between our opening and locking it.
  for (struct stat opened{}, named{}; !file_ || fstat(fileno(file_.get()), &opened) != 0 ||
                                      stat(path_.c_str(), &named) != 0 || opened.st_ino != named.st_ino;) {
    file_.reset(std::fopen(path_.c_str(), "ae"));
    if (!file_) throw Error("cannot write in {}: {}", folder.string(), std::strerror(errno));
    if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno == EWOULDBLOCK)
      throw Error("another train-cascade is training in {}. Wait for it, or give `folder` another path",
                  folder.string());
    log.warn("cannot lock {} ({}), so a second trainer there would go unnoticed", folder.string(),
             std::strerror(errno));
    break;
  }
}

FolderLock::~FolderLock() { std::remove(path_.c_str()); }

}  // namespace cascade
