#include "samples/io/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "samples/io/errors.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

std::string systemReason() { return std::generic_category().message(errno); }

fs::file_status statusOf(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

/// Renaming would replace a device or a pipe, not write to it.
void requireReplaceable(const fs::path& path) {
  if (isThere(path) && !isFile(path))
    throw Error("cannot write {}: it is there, and is not a plain file", path.string());
}

/// So that a power cut keeps renamings in their order. Not every file system can.
void syncFolder(const fs::path& folder) {
  if (const File opened(std::fopen((folder / ".").c_str(), "r")); opened) fsync(fileno(opened.get()));
}

}  // namespace

bool isThere(const fs::path& path) { return fs::exists(statusOf(path)); }
bool isFile(const fs::path& path) { return fs::is_regular_file(statusOf(path)); }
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
  writeFileAtomically(path, [&] { return std::exchange(bytes, {}); }, durability);
}

void writeFileAtomically(const fs::path& path, const std::function<std::string_view()>& nextPiece,
                         Durability durability) {
  requireReplaceable(path);
  if (isFile(path) && fs::is_symlink(path))
    return writeFileAtomically(fs::canonical(path), nextPiece, durability);
  const fs::path scratch = path.parent_path() / fmt::format(".{}.tmp", path.filename().string());
  const File file(std::fopen(scratch.c_str(), "wb"));
  const auto writePieces = [&] {
    for (std::string_view piece = nextPiece(); !piece.empty(); piece = nextPiece()) {
      if (std::fwrite(piece.data(), piece.size(), 1, file.get()) != 1) return false;
    }
    return true;
  };
  const bool written = file && writePieces() && std::fflush(file.get()) == 0 &&
                       (durability == Durability::unsynced || fsync(fileno(file.get())) == 0) &&
                       std::rename(scratch.c_str(), path.c_str()) == 0;
  if (written && durability == Durability::synced) syncFolder(path.parent_path());
  if (written) return;
  const std::string reason = systemReason();
  std::remove(scratch.c_str());
  throw Error("cannot write {}: {}", path.string(), reason);
}

void requireNotAnInput(const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    std::error_code ignored;
    if (fs::equivalent(output, input, ignored))
      throw UsageError("{} is an input, and would be overwritten", output.string());
  }
}

void prepareOutput(const fs::path& output, const std::vector<std::vector<fs::path>>& inputs) {
  requireReplaceable(output);
  // First, since new/../file is not there until new is.
  makeWritableFolder(output.parent_path());
  if (!isThere(output)) return;
  for (const std::vector<fs::path>& some : inputs) requireNotAnInput(output, some);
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
