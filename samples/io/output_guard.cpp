#include "samples/io/output_guard.hpp"

#include <sys/xattr.h>

#include <algorithm>

#include "features/base/errors.hpp"
#include "samples/io/fingerprint.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr const char* markName = "user.train-cascade.output";

/// The size and the start tell an edit, without reading all of a large file.
std::string markFor(const fs::path& file, const OutputKind& kind) {
  const size_t size = fs::file_size(file);
  const std::string start = readFileStart(file, kind.holdsLabels ? size : std::min<size_t>(size, 4 << 20));
  return fmt::format("{}: {:016x}", kind.name, hashBytes(std::as_bytes(std::span(start)), size));
}

/// Empty if it has none, and then errno says whether it could have one.
std::string markOf(const fs::path& file) {
  std::string mark(128, 0);
  mark.resize(std::max<ssize_t>(0, getxattr(file.c_str(), markName, mark.data(), mark.size())));
  return mark;
}

/// As in a batch job, whose /dev/stdout is a file that the shell has opened.
bool isOwnStream(const fs::path& file) {
  std::error_code closed;
  return fs::equivalent(file, "/dev/stdout", closed) || fs::equivalent(file, "/dev/stderr", closed);
}

}  // namespace

fs::path resolvedPath(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool wasWrittenAs(const fs::path& file, const OutputKind& kind) {
  if (!isFile(file)) return false;
  if (const std::string mark = markOf(file); !mark.empty())
    return mark == markFor(file, kind) ||
           (kind.alsoReplaces != nullptr && mark == markFor(file, *kind.alsoReplaces));
  return kind.isShownBy != nullptr && kind.isShownBy(file);
}

bool OutputFile::mayReplace() const {
  return overwrites_ || !isFile(path_) || (fs::is_empty(path_) && !kind_.holdsLabels) ||
         wasWrittenAs(path_, kind_);
}

void OutputFile::refuse() const {
  const bool edited = markOf(path_).starts_with(fmt::format("{}:", kind_.name));
  throw UsageError(
      "{} is there, and {}. Name another file, or add `overwrite` to replace it", path_.string(),
      edited ? "has been edited since it was written" : fmt::format("was not written as {}", kind_.name));
}

void OutputFile::requireReplaceable() const {
  if (mayReplace()) return;
  // Where files cannot be marked, only the new bytes can show that this is the same command's output.
  if (!markOf(path_).empty() || errno != ENOTSUP) refuse();
}

void OutputFile::write(std::string_view bytes, Durability durability) const {
  write([&] { return std::exchange(bytes, {}); }, durability);
}

void OutputFile::write(const NextPiece& nextPiece, Durability durability) const {
  writeFileAtomically(path_, nextPiece, durability, [this](const fs::path& written) {
    if (!mayReplace()) {
      // The same bytes lose nothing, but do not make the file ours.
      if (!haveSameBytes(path_, written)) refuse();
      return;
    }
    const std::string mark = markFor(written, kind_);
    setxattr(written.c_str(), markName, mark.data(), mark.size(), 0);
  });
}

void OutputGuard::addInputs(const std::vector<fs::path>& files) {
  inputs_.insert(inputs_.end(), files.begin(), files.end());
  for (const auto& [output, kind] : outputs_) requireNotAnInput(output);
}

void OutputGuard::requireNotAnInput(const fs::path& file) const {
  if (!isFile(file)) return;
  for (const fs::path& input : inputs_) {
    if (std::error_code missing; fs::equivalent(file, input, missing))
      throw UsageError("{} is an input, and would be overwritten", input.string());
  }
}

void OutputGuard::requireNotReserved(const fs::path& file) const {
  if (std::ranges::any_of(reservations_, [&](const auto& isTaken) { return isTaken(file); }))
    throw UsageError("{} is a file of the training folder; name another", file.string());
}

void OutputGuard::reserve(std::function<bool(const fs::path&)> isTaken) {
  reservations_.push_back(std::move(isTaken));
  for (const auto& [output, kind] : outputs_) requireNotReserved(output);
}

void OutputGuard::claim(const fs::path& file, const OutputKind& kind) {
  requireNotAnInput(resolvedPath(file));
  requireNotReserved(resolvedPath(file));
  if (!isThere(file)) makeWritableFolder(file.parent_path());
  // Again, since new/../file is not there until new is.
  requireNotAnInput(file);
  if (const auto [earlier, isNew] = outputs_.emplace(resolvedPath(file), kind.name); !isNew)
    throw UsageError("{} is named for both {} and {}", file.string(), earlier->second, kind.name);
}

OutputFile OutputGuard::open(const fs::path& file, const OutputKind& kind) {
  requirePlainFile(file);
  claim(file, kind);
  makeWritableFolder(file.parent_path());
  return openAmongMany(file, kind);
}

void OutputGuard::openLog(const fs::path& file, const OutputKind& kind) {
  if (isThere(file) && (!isFile(file) || isOwnStream(file))) return;
  claim(file, kind);
  // The inputs that folders and lists hold are not known yet, so --overwrite cannot be allowed here.
  if (!OutputFile(file, kind).mayReplace())
    throw UsageError("{} is there, and is not {}; name another file", file.string(), kind.name);
}

OutputFile OutputGuard::openAmongMany(const fs::path& file, const OutputKind& kind) const {
  for (const auto& [other, otherKind] : outputs_) {
    if (otherKind != kind.name && other.filename() == file.filename() && other == resolvedPath(file))
      throw UsageError("{} is named for both {} and {}", file.string(), otherKind, kind.name);
  }
  OutputFile output(file, kind);
  output.overwrites_ = overwrites_;
  return output;
}

}  // namespace cascade
