#pragma once

#include <filesystem>
#include <optional>

#include "trainer/checkpoint.hpp"

namespace cascade {

/// What an earlier run left.
struct SavedRun {
  Cascade cascade;
  std::optional<Checkpoint> checkpoint;  ///< that of the last stage
};

/// The files in `-data`. A stage counts as saved once its stageN.xml is there, so that is written last.
class TrainingFolder {
 public:
  explicit TrainingFolder(std::filesystem::path path) : path_(std::move(path)) {}

  /// Nothing if there is no params.xml. Stages load up to the first gap, or `stageLimit`.
  std::optional<SavedRun> load(size_t stageLimit) const;
  bool hasStage(size_t number) const;

  /// Creates the folder if need be, and makes sure that it can be written.
  void create() const;
  /// Deletes the files that training writes, and no others.
  void clear() const;

  /// Leaves the folder with just the stages of `cascade`, and no cascade.xml, which would claim success.
  /// Files that these stages cannot reproduce are renamed, not deleted.
  void prepareToExtend(const Cascade& cascade) const;
  void saveLastStage(const Cascade& cascade, const Checkpoint& checkpoint) const;
  std::filesystem::path saveModel(const Cascade& cascade, bool oldFormat) const;

 private:
  std::filesystem::path numbered(const char* stem, size_t number) const;
  std::vector<std::filesystem::path> numberedFilesFrom(size_t first) const;

  std::filesystem::path path_;
};

}  // namespace cascade
