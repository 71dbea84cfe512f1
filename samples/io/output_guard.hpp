#pragma once

// Every output is opened through the guard, so that none takes the place of a file of the user's.
// docs/files.md has the rules.

#include <map>

#include "features/base/files.hpp"
#include "samples/io/output_kind.hpp"

namespace cascade {

/// Whether `file` was written as that kind of output, and has not been edited since. Outputs carry a mark in
/// an extended attribute. A file that has none is judged by its content.
bool wasWrittenAs(const std::filesystem::path& file, const OutputKind& kind);

/// Absolute, and without links.
std::filesystem::path resolvedPath(const std::filesystem::path& path);

/// A place that an output may be written to.
class OutputFile {
 public:
  /// Only the guard makes one that may replace any file.
  OutputFile(std::filesystem::path path, const OutputKind& kind) : path_(std::move(path)), kind_(kind) {}

  const std::filesystem::path& path() const { return path_; }

  /// Refuses before long work what `write` would refuse after it.
  void requireReplaceable() const;

  /// Atomically. Throws rather than replace another kind of file, unless that has these very bytes.
  void write(std::string_view bytes, Durability durability = Durability::synced) const;
  void write(const NextPiece& nextPiece, Durability durability = Durability::synced) const;

 private:
  friend class OutputGuard;

  bool mayReplace() const;
  [[noreturn]] void refuse() const;

  std::filesystem::path path_;
  OutputKind kind_;
  bool overwrites_ = false;
};

/// Knows one command's inputs and outputs, and keeps them apart.
class OutputGuard {
 public:
  /// Lets outputs replace any file but an input.
  void allowOverwriting() { overwrites_ = true; }

  /// Throws if one of them is an output.
  void addInputs(const std::vector<std::filesystem::path>& files);

  /// Creates its folder. Throws if it is an input or another output, or cannot be written.
  OutputFile open(const std::filesystem::path& file, const OutputKind& kind);
  /// The same checks for a file that is appended to. It may be a pipe or a device.
  void openLog(const std::filesystem::path& file, const OutputKind& kind);
  /// For one of the many files of a folder. Safe to call from several threads, once all inputs are added.
  OutputFile openAmongMany(const std::filesystem::path& file, const OutputKind& kind) const;

  /// Keeps outputs from the files that `isTaken` accepts. It is given absolute paths without links.
  void reserve(std::function<bool(const std::filesystem::path&)> isTaken);

 private:
  void claim(const std::filesystem::path& file, const OutputKind& kind);
  void requireNotAnInput(const std::filesystem::path& file) const;
  void requireNotReserved(const std::filesystem::path& file) const;

  bool overwrites_ = false;
  std::vector<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::string_view> outputs_;
  std::vector<std::function<bool(const std::filesystem::path&)>> reservations_;
};

}  // namespace cascade
