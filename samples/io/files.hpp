#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samples/io/input_limits.hpp"

namespace cascade {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// These three are false, and do not throw, where the path cannot be looked at.
bool isThere(const std::filesystem::path& path);
bool isFile(const std::filesystem::path& path);
bool isFolder(const std::filesystem::path& path);

void requireSizeAtMost(const std::filesystem::path& path, size_t mostBytes);
std::string readFile(const std::filesystem::path& path, size_t mostBytes = mostTextBytes);
std::string readFileStart(const std::filesystem::path& path, size_t count);

/// Syncing outlasts a power cut, and is too slow for thousands of small files.
enum class Durability : uint8_t { synced, unsynced };

/// Afterwards, even after a crash, `path` holds either its old bytes or all the new ones.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes,
                         Durability durability = Durability::synced);

/// The same, for a large file: `nextPiece` is called until it gives nothing.
void writeFileAtomically(const std::filesystem::path& path,
                         const std::function<std::string_view()>& nextPiece,
                         Durability durability = Durability::synced);

void requireNotAnInput(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

/// Before any work: throws if `output` is one of the inputs or cannot be written, and creates its folder.
void prepareOutput(const std::filesystem::path& output,
                   const std::vector<std::vector<std::filesystem::path>>& inputs);

/// Creates the folder if need be, and throws unless a file can be created in it. Empty means the working one.
void makeWritableFolder(const std::filesystem::path& folder);

}  // namespace cascade
