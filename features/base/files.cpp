#include "features/base/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "features/base/errors.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

std::string systemReason() { return std::generic_category().message(errno); }

fs::file_status statusOf(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

/// So that a power cut keeps renamings in their order. Not every file system can.
void syncFolder(const fs::path& folder) {
  if (const File opened(std::fopen((folder / ".").c_str(), "r")); opened) fsync(fileno(opened.get()));
}

}  // namespace

bool isThere(const fs::path& path) { return fs::exists(statusOf(path)); }
bool isFile(const fs::path& path) { return fs::is_regular_file(statusOf(path)); }
bool isReadable(const fs::path& file) { return isFile(file) && access(file.c_str(), R_OK) == 0; }
bool isFolder(const fs::path& path) { return fs::is_directory(statusOf(path)); }

void requireSizeAtMost(const fs::path& path, size_t mostBytes) {
  if (const size_t size = fs::file_size(path); size > mostBytes) {
    throw PastLimit("{} has {} bytes; the limit for such a file is {} MiB", path.string(), size,
                    mostBytes >> 20);
  }
}

std::string readFileStart(const fs::path& path, size_t count) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw Error("cannot read {}: {}", path.string(), systemReason());
  std::string bytes;
  bytes.reserve(count);
  while (bytes.size() < count && std::feof(file.get()) == 0) {
    const size_t before = bytes.size();
    bytes.resize(std::min(count, before + (1 << 16)));
    bytes.resize(before + std::fread(bytes.data() + before, 1, bytes.size() - before, file.get()));
    if (std::ferror(file.get()) != 0) throw Error("cannot read {}: {}", path.string(), systemReason());
  }
  return bytes;
}

std::string readFile(const fs::path& path, size_t mostBytes) {
  if (isFile(path)) {
    requireSizeAtMost(path, mostBytes);
    return readFileStart(path, fs::file_size(path));
  }
  std::string bytes = readFileStart(path, mostTextBytes + 1);
  if (bytes.size() > mostTextBytes)
    throw Error("{} gives more than {} MiB, the limit for a pipe", path.string(), mostTextBytes >> 20);
  return bytes;
}

void writeFileAtomically(const fs::path& path, std::string_view bytes, Durability durability) {
  writeFileAtomically(path, [&] { return std::exchange(bytes, {}); }, durability, [](const fs::path&) {});
}

void writeFileAtomically(const fs::path& path, const NextPiece& nextPiece, Durability durability,
                         const std::function<void(const fs::path&)>& beforeRenaming) {
  requirePlainFile(path);
  if (isFile(path) && fs::is_symlink(path))
    return writeFileAtomically(fs::canonical(path), nextPiece, durability, beforeRenaming);
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw Error("cannot write {}: {}", path.string(), systemReason());
  };
  const fs::path scratch = path.parent_path() / fmt::format(".{}.tmp", path.filename().string());
  const File file(std::fopen(scratch.c_str(), "wb"));
  require(file != nullptr);
  try {
    for (std::string_view piece = nextPiece(); !piece.empty(); piece = nextPiece())
      require(std::fwrite(piece.data(), piece.size(), 1, file.get()) == 1);
    require(std::fflush(file.get()) == 0);
    beforeRenaming(scratch);
    require(durability == Durability::unsynced || fsync(fileno(file.get())) == 0);
    require(std::rename(scratch.c_str(), path.c_str()) == 0);
  } catch (...) {
    std::remove(scratch.c_str());
    throw;
  }
  if (durability == Durability::synced) syncFolder(path.parent_path());
}

void requirePlainFile(const fs::path& path) {
  if (isThere(path) && !isFile(path))
    throw Error("cannot write {}: it is there, and is not a plain file", path.string());
}

void makeWritableFolder(const fs::path& folder) {
  const fs::path named = folder.empty() ? "." : folder;
  std::error_code error;
  fs::create_directories(named, error);
  if (error) throw Error("cannot create the folder {}: {}", named.string(), error.message());
  const fs::path probe = named / ".probe.tmp";
  if (!File(std::fopen(probe.c_str(), "wb")))
    throw Error("cannot write in {}: {}", named.string(), systemReason());
  std::remove(probe.c_str());
}

}  // namespace cascade
