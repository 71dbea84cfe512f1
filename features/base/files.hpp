#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "features/base/input_limits.hpp"

namespace cascade {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// These are false, and do not throw, where the path cannot be looked at.
bool isThere(const std::filesystem::path& path);
bool isFile(const std::filesystem::path& path);
bool isReadable(const std::filesystem::path& file);
bool isFolder(const std::filesystem::path& path);

void requireSizeAtMost(const std::filesystem::path& path, size_t mostBytes);
std::string readFile(const std::filesystem::path& path, size_t mostBytes = mostTextBytes);
std::string readFileStart(const std::filesystem::path& path, size_t count);

/// Syncing outlasts a power cut, and is too slow for thousands of small files.
enum class Durability : uint8_t { synced, unsynced };

/// Afterwards, even after a crash, `path` holds either its old bytes or all the new ones.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes,
                         Durability durability = Durability::synced);

/// Gives a large file piece by piece, and then nothing.
using NextPiece = std::function<std::string_view()>;

/// `beforeRenaming` sees the whole new file under its temporary name, and may throw.
void writeFileAtomically(const std::filesystem::path& path, const NextPiece& nextPiece, Durability durability,
                         const std::function<void(const std::filesystem::path&)>& beforeRenaming);

/// Throws for a device, a pipe or a folder, which renaming would replace and not write to.
void requirePlainFile(const std::filesystem::path& path);

/// Creates the folder if need be, and throws unless a file can be created in it. Empty means the working one.
void makeWritableFolder(const std::filesystem::path& folder);

}  // namespace cascade
