#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cascade {

/// Without the quotes around it, and with backslashes as slashes.
std::string portablePath(const std::string& text);

/// The path without its root, then without its first folder too, and so on.
std::vector<std::filesystem::path> tailsOf(const std::filesystem::path& path);

/// Finds the files that a list's paths mean. They may be quoted, and may use backslashes.
class PathFinder {
 public:
  /// Relative paths are tried from each base in turn. Under `imageRoot`, if given, so is each tail of a path.
  PathFinder(std::vector<std::filesystem::path> bases, std::filesystem::path imageRoot)
      : bases_(std::move(bases)), imageRoot_(std::move(imageRoot)) {}

  /// Empty if there is none.
  std::filesystem::path find(const std::string& text) const;

  /// The same, but throws where the file is probably there under another spelling or in another place, or
  /// where `imageRoot` leads two paths to one file.
  std::filesystem::path findOrExplain(const std::string& text, const std::string& origin);

 private:
  using Names = std::map<std::string, std::filesystem::path>;

  std::vector<std::filesystem::path> readingsOf(const std::string& text) const;
  std::filesystem::path ignoringCase(const std::filesystem::path& path);

  std::vector<std::filesystem::path> bases_;
  std::filesystem::path imageRoot_;
  std::map<std::filesystem::path, Names> folders_;
  std::map<std::filesystem::path, std::string> rerooted_;  ///< the path that each such file was found for
};

}  // namespace cascade
