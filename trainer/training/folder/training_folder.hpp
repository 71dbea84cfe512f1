#pragma once

#include <functional>
#include <map>

#include "samples/windows/window_set.hpp"
#include "trainer/training/folder/checkpoint.hpp"
#include "trainer/training/folder/manifest.hpp"
#include "trainer/training/folder/recipe_record.hpp"

namespace cascade {

/// What an earlier run left.
struct SavedRun {
  Cascade cascade;
  std::optional<Checkpoint> checkpoint;             ///< that of the last stage
  std::vector<Stage> stagesInFolder = {};           ///< also those past the limit
  std::optional<RecipeRecord> recipe = {};          ///< nothing for the classic method
  std::optional<Fingerprint> latestPositives = {};  ///< of the folder's last stage, even past the limit
};

/// The names and bytes of some of a folder's files.
using FileContents = std::map<std::filesystem::path, std::string>;

/// For the three-band weight of a folder without checkpoints.
struct WeightClues {
  std::optional<int> given;
  std::function<WindowSet(Size)> positives;  ///< may be empty; called only when the files do not tell
};

/// The files in a run's folder. A stage counts as saved once its stageN.xml is there, so that is written
/// last.
class TrainingFolder {
 public:
  explicit TrainingFolder(std::filesystem::path path, Log log = {})
      : path_(std::move(path)), log_(std::move(log)) {}

  /// These two give nothing if there is no params.xml.
  std::optional<ModelParams> params() const;
  /// Stages load up to the first gap, or `stageLimit`. A last stage that is cut short is left out.
  std::optional<SavedRun> load(size_t stageLimit, const WeightClues& clues = {}) const;
  bool hasStage(size_t number) const;
  bool hasModel() const;
  /// Whether the manifest has `text` as one of its strings.
  bool manifestHas(const std::string& text) const;
  /// The file with the stages so far.
  std::filesystem::path partialModel() const;
  /// The stage files and checkpoints from that number on.
  std::vector<std::filesystem::path> numberedFilesFrom(size_t first) const;
  /// Not all of them need be there.
  std::vector<std::filesystem::path> filesToResumeFrom() const;

  /// Whether training writes a file of that name.
  static bool usesNameOf(const std::filesystem::path& file);
  /// The same for a file that is, or would be, in a folder with stages. Other programs may write its model
  /// and its report.
  static bool dependsOn(const std::filesystem::path& file);
  /// Renames the files that have such a name, but are something else.
  void setAsideForeignFiles() const;
  /// Deletes the files that training wrote, and no others.
  void clear() const;
  /// After another hand has written cascade.xml: deletes the manifest and the report of an earlier model,
  /// renames its whole detector, and writes `manifest` if that is of this one.
  void replaceRecords(const std::string& manifest) const;
  /// Empty unless the folder has one that is of cascade.xml as it is now.
  std::string manifestOfModel() const;

  /// Leaves the folder with just the stages of `cascade`, and no cascade.xml, which would claim success.
  /// Files that these stages cannot reproduce are renamed, not deleted.
  void prepareToExtend(const Cascade& cascade) const;
  /// What `prepareToExtend` removes, for `restoreModel` to put back.
  FileContents modelFiles() const;
  void restoreModel(const FileContents& files) const;
  /// Renames a cascade.xml that is not the first stages of `cascade`.
  void setAsideModelUnlessMadeOf(const Cascade& cascade) const;
  /// Throws if training here would replace or delete `input`.
  void requireNotItsOwn(const std::filesystem::path& input) const;
  /// Before the stages that it is to train.
  void saveRecipe(const RecipeRecord& recipe, const Cascade& cascade) const;
  void saveLastStage(const Cascade& cascade, const Checkpoint& checkpoint) const;
  /// `text` is the cascade in the format that was asked for.
  std::filesystem::path saveModel(const Cascade& cascade, const std::string& text,
                                  const Manifest& manifest) const;
  /// The picture and the list of the strongest negatives.
  std::filesystem::path strongestNegatives(std::string_view extension) const;
  std::filesystem::path saveReport(const std::string& html) const;
  void removeReport() const;

 private:
  bool hasManifestOfModel() const { return !manifestOfModel().empty(); }
  std::vector<Stage> loadStages(const FeaturePool& pool) const;
  std::optional<int> recordedWeight(const Cascade& cascade) const;
  int findWeight(const Cascade& cascade, const WeightClues& clues) const;
  std::filesystem::path numbered(const char* stem, size_t number) const;
  void setAside(const std::filesystem::path& file) const;

  std::filesystem::path path_;
  Log log_;
};

}  // namespace cascade
