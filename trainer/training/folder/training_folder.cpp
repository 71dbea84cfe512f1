#include "trainer/training/folder/training_folder.hpp"

#include <charconv>

#include "features/base/text.hpp"
#include "samples/io/output_guard.hpp"
#include "samples/io/xml_file.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/training/folder/detector_folder.hpp"
#include "trainer/training/folder/set_aside.hpp"
#include "trainer/training/folder/three_band_weight.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr const char* paramsName = "params.xml";
constexpr const char* modelName = "cascade.xml";
constexpr const char* reportName = "cascade-report.html";
constexpr const char* partialName = "cascade-partial.xml";
constexpr const char* manifestName = "cascade-manifest.json";
constexpr const char* recipeName = "recipe.xml";
constexpr const char* baseName = "recipe-base.xml";
constexpr const char* negativesStem = "strongest-negatives";
constexpr const char* stageStem = "stage";
constexpr const char* checkpointStem = "checkpoint";

/// Nothing if it is missing or cut short: the stage can do without.
std::optional<Checkpoint> checkpointIn(const fs::path& file, const Log& log) {
  try {
    if (isThere(file)) return readCheckpoint(file);
  } catch (const CutShort& error) {
    log.at(LogLevel::debug, "{}", error.what());
  }
  return std::nullopt;
}

bool sameDecisions(const Stage& a, const Stage& b) {
  return a.threshold == b.threshold && hasLeaves(a, leavesOf(b));
}

/// Nothing unless it is stageN.xml or checkpointN.xml.
std::optional<size_t> numberInName(const std::string& name) {
  size_t number = 0;
  std::from_chars(name.data() + std::min(name.find_first_of("0123456789"), name.size()),
                  name.data() + name.size(), number);
  const auto isOf = [&](const char* stem) { return name == fmt::format("{}{}.xml", stem, number); };
  return isOf(stageStem) || isOf(checkpointStem) ? std::optional(number) : std::nullopt;
}

/// By its content, for a file with one of training's names.
bool isTrainersFile(const fs::path& file) {
  const std::string name = file.filename().string();
  if (name == reportName) return wasWrittenAs(file, outputs::report);
  if (name.starts_with(negativesStem))
    return wasWrittenAs(file, file.extension() == ".png" ? outputs::contactSheet : outputs::detections);
  const std::string start = readFileStart(file, 4096);
  if (name == manifestName) return start.find("\"model_hash\"") != std::string::npos;
  // A killed writer may have left only the start of one.
  if (start.size() < 64 || start.find_first_not_of('\0') == std::string::npos)
    return start.empty() || start.starts_with("<?xml") || start[0] == '\0';
  const auto has = [&](const std::string& sibling) { return isThere(file.parent_path() / sibling); };
  if (name == baseName) return has(recipeName) && start.find("<cascade>") != std::string::npos;
  if (name == partialName) return has(paramsName) && start.find("<cascade>") != std::string::npos;
  const std::string root = name.starts_with(checkpointStem) ? checkpointStem : file.stem().string();
  return start.find("<opencv_storage>") != std::string::npos &&
         start.find(fmt::format("<{}>", root)) != std::string::npos;
}

}  // namespace

void TrainingFolder::setAside(const fs::path& file) const {
  log_.warn("{} would be overwritten, so it is kept as {}", file.string(), renamedAsPrevious(file));
}

fs::path TrainingFolder::numbered(const char* stem, size_t number) const {
  return path_ / fmt::format("{}{}.xml", stem, number);
}

bool TrainingFolder::hasStage(size_t number) const { return fs::exists(numbered(stageStem, number)); }

bool TrainingFolder::hasModel() const { return isThere(path_ / modelName); }

bool TrainingFolder::manifestHas(const std::string& text) const {
  return isFile(path_ / manifestName) && Manifest::hasString(readFile(path_ / manifestName), text);
}

fs::path TrainingFolder::partialModel() const { return path_ / partialName; }

std::vector<fs::path> TrainingFolder::numberedFilesFrom(size_t first) const {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (numberInName(file.filename().string()) >= first) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> TrainingFolder::filesToResumeFrom() const {
  std::vector<fs::path> files = numberedFilesFrom(0);
  for (const char* name : {paramsName, recipeName, baseName}) files.push_back(path_ / name);
  return files;
}

std::optional<ModelParams> TrainingFolder::params() const {
  if (isThere(path_ / paramsName)) return readParams(path_ / paramsName);
  refuseHaarTraining(path_);
  return std::nullopt;
}

std::vector<Stage> TrainingFolder::loadStages(const FeaturePool& pool) const {
  std::vector<Stage> stages;
  try {
    while (hasStage(stages.size())) stages.push_back(readStage(numbered(stageStem, stages.size()), pool));
  } catch (const CutShort& error) {
    if (hasStage(stages.size() + 1)) throw;
    log_.warn("{}, so stage {} does not count and must be trained again", error.what(), stages.size());
  }
  return stages;
}

std::optional<int> TrainingFolder::recordedWeight(const Cascade& cascade) const {
  for (size_t number = cascade.stages.size(); number-- > 0;) {
    const std::optional<Checkpoint> checkpoint = checkpointIn(numbered(checkpointStem, number), log_);
    if (checkpoint && hasLeaves(cascade.stages[number], checkpoint->leaves))
      return checkpoint->threeBandWeight;
  }
  for (const char* name : {partialName, modelName}) {
    try {
      if (const auto weight = weightInModel(cascade, readModel(path_ / name))) return weight;
    } catch (const Error& error) {
      log_.at(LogLevel::debug, "no three-band weight from a model: {}", error.what());
    }
  }
  return std::nullopt;
}

int TrainingFolder::findWeight(const Cascade& cascade, const WeightClues& clues) const {
  if (const std::optional<int> recorded = recordedWeight(cascade)) {
    if (clues.given && clues.given != recorded) {
      log_.warn("`three_band_weight` {} is ignored: the files in {} show {}", *clues.given, path_.string(),
                *recorded);
    }
    return *recorded;
  }
  if (clues.given || !usesThreeBands(cascade)) return clues.given.value_or(FeatureParams().threeBandWeight);
  const auto byPositives = clues.positives
                               ? weightFromPositives(cascade, clues.positives(cascade.params.features.window))
                               : std::nullopt;
  if (const auto weight = byPositives ? byPositives : weightFromThresholds(cascade)) {
    log_.info("{}: the {} show a three-band weight of {}; `three_band_weight` overrides that", path_.string(),
              byPositives ? "positives" : "thresholds", *weight);
    return *weight;
  }
  throw Error(
      "{} does not show the weight of its three-band Haar features. Give `three_band_weight` 3 if OpenCV "
      "3.4.6 or earlier trained it, or `three_band_weight` 2 for a later release",
      path_.string());
}

std::optional<SavedRun> TrainingFolder::load(size_t stageLimit, const WeightClues& clues) const {
  const std::optional<ModelParams> found = params();
  if (!found) return std::nullopt;
  SavedRun saved{{*found, loadStages(FeaturePool(found->features))}, {}};
  std::vector<Stage>& stages = saved.cascade.stages;
  if (isThere(path_ / recipeName)) saved.recipe = readRecipeRecord(path_ / recipeName);
  if (saved.recipe && saved.recipe->extendsModel)
    saved.cascade.base = std::make_shared<FinishedModel>(readModel(path_ / baseName));
  saved.cascade.params.features.threeBandWeight =
      saved.recipe ? saved.recipe->threeBandWeight : findWeight(saved.cascade, clues);
  saved.stagesInFolder = stages;
  if (stages.size() > stageLimit) {
    if (const auto latest = checkpointIn(numbered(checkpointStem, stages.size() - 1), log_))
      saved.latestPositives = latest->positives;
    stages.resize(stageLimit);
  }
  for (size_t number = 0; number < stages.size(); ++number) {
    saved.checkpoint.reset();
    const fs::path file = numbered(checkpointStem, number);
    if (!isThere(file)) continue;
    if (auto checkpoint = checkpointIn(file, log_);
        checkpoint && restoreLeaves(stages[number], checkpoint->leaves)) {
      saved.checkpoint = std::move(checkpoint);
    } else {
      log_.warn("{} is damaged, or not the checkpoint of stage{}.xml as that is now; ignoring it",
                file.string(), number);
    }
  }
  return saved;
}

bool TrainingFolder::usesNameOf(const fs::path& file) {
  const std::string name = file.filename().string();
  constexpr std::array names{paramsName,   modelName,  reportName, partialName,
                             manifestName, recipeName, baseName};
  return std::ranges::count(names, name) > 0 || numberInName(name) ||
         (file.stem() == negativesStem && hasExtension(file, ".png .csv"));
}

bool TrainingFolder::dependsOn(const fs::path& file) {
  if (DetectorFolder::usesNameOf(file)) return DetectorFolder(file.parent_path()).hasDetector();
  return usesNameOf(file) && file.filename() != modelName && file.filename() != reportName &&
         TrainingFolder(file.parent_path()).hasStage(0);
}

void TrainingFolder::setAsideForeignFiles() const {
  std::vector<fs::path> foreign;
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (usesNameOf(file) && file.filename() != modelName && isFile(file) && !isTrainersFile(file))
      foreign.push_back(file);
  }
  for (const fs::path& file : foreign) setAside(file);
}

std::string TrainingFolder::manifestOfModel() const {
  if (!isReadable(path_ / manifestName) || !isFile(path_ / modelName)) return "";
  std::string manifest = readFile(path_ / manifestName);
  return Manifest::isOfModel(manifest, readFile(path_ / modelName, mostXmlBytes)) ? manifest : "";
}

void TrainingFolder::replaceRecords(const std::string& manifest) const {
  if (const DetectorFolder detector(path_, log_); !detector.isOfCascade()) detector.setAside();
  if (!hasManifestOfModel()) {
    for (const char* name : {manifestName, reportName}) {
      if (isFile(path_ / name) && isTrainersFile(path_ / name)) fs::remove(path_ / name);
    }
  }
  // Beside stages, a manifest would be taken for theirs.
  if (!hasStage(0) && (!isThere(path_ / manifestName) || hasManifestOfModel()) &&
      Manifest::isOfModel(manifest, readFile(path_ / modelName, mostXmlBytes)))
    writeFileAtomically(path_ / manifestName, manifest);
}

void TrainingFolder::clear() const {
  if (hasModel() && !hasManifestOfModel()) setAside(path_ / modelName);
  for (const char* name : {modelName, manifestName, partialName, reportName}) fs::remove(path_ / name);
  DetectorFolder(path_, log_).clear();
  for (const fs::path& file : numberedFilesFrom(0)) fs::remove(file);
  for (const char* name : {paramsName, recipeName, baseName}) fs::remove(path_ / name);
  for (const char* extension : {"png", "csv"}) fs::remove(strongestNegatives(extension));
}

void TrainingFolder::requireNotItsOwn(const fs::path& input) const {
  for (const char* name : {modelName, partialName, baseName}) {
    if (std::error_code missing; fs::equivalent(input, path_ / name, missing))
      throw UsageError("training in {} would replace {}: give `folder` another path", path_.string(),
                       input.string());
  }
}

fs::path TrainingFolder::strongestNegatives(std::string_view extension) const {
  return path_ / fmt::format("{}.{}", negativesStem, extension);
}

void TrainingFolder::saveRecipe(const RecipeRecord& recipe, const Cascade& cascade) const {
  if (cascade.base) writeFileAtomically(path_ / baseName, cascadeXml(*cascade.base));
  writeFileAtomically(path_ / recipeName, recipeXml(recipe));
}

void TrainingFolder::prepareToExtend(const Cascade& cascade) const {
  const size_t next = cascade.stages.size();
  for (const fs::path& file : numberedFilesFrom(next)) {
    // A run that was stopped between its two writes leaves this one, and it is about to be written again.
    if (file == numbered(checkpointStem, next) && !hasStage(next)) continue;
    setAside(file);
  }
  if (next > 0) writeFileAtomically(path_ / partialName, cascadeXml(finishedModel(cascade)));
  for (const char* name : {recipeName, baseName}) {
    if (!isThere(path_ / paramsName) && isThere(path_ / name)) setAside(path_ / name);
  }
  setAsideModelUnlessMadeOf(cascade);
  for (const char* name : {modelName, manifestName}) fs::remove(path_ / name);
}

FileContents TrainingFolder::modelFiles() const {
  FileContents files;
  for (const char* name : {modelName, manifestName}) {
    if (isFile(path_ / name)) files[name] = readFile(path_ / name, mostXmlBytes);
  }
  return files;
}

void TrainingFolder::restoreModel(const FileContents& files) const {
  for (const auto& [name, bytes] : files) writeFileAtomically(path_ / name, bytes);
  fs::remove(path_ / partialName);
}

void TrainingFolder::setAsideModelUnlessMadeOf(const Cascade& cascade) const {
  if (!isThere(path_ / modelName)) return;
  // It has been edited.
  if (isFile(path_ / manifestName) && !hasManifestOfModel()) return setAside(path_ / modelName);
  try {
    const FinishedModel model = readModel(path_ / modelName);
    if (std::ranges::mismatch(model.stages, finishedModel(cascade).stages, sameDecisions).in1 ==
        model.stages.end())
      return;
  } catch (const Error& error) {
    log_.at(LogLevel::debug, "{}", error.what());
  }
  setAside(path_ / modelName);
}

void TrainingFolder::saveLastStage(const Cascade& cascade, const Checkpoint& checkpoint) const {
  const size_t number = cascade.stages.size() - 1;
  if (number == 0) writeFileAtomically(path_ / paramsName, paramsXml(cascade.params));
  writeFileAtomically(numbered(checkpointStem, number), checkpointXml(checkpoint));
  writeFileAtomically(path_ / partialName, cascadeXml(finishedModel(cascade)));
  writeFileAtomically(numbered(stageStem, number),
                      stageXml(cascade.stages.back(), number, cascade.params.features.type));
  // They speak of fewer stages.
  removeReport();
  for (const char* extension : {"png", "csv"}) fs::remove(strongestNegatives(extension));
}

void TrainingFolder::removeReport() const { fs::remove(path_ / reportName); }

fs::path TrainingFolder::saveModel(const Cascade& cascade, const std::string& text,
                                   const Manifest& manifest) const {
  // The run that trained a model knew more of it than one that exports it again.
  const std::string earlier = isFile(path_ / manifestName) ? readFile(path_ / manifestName) : "";
  const bool isRespelt = !manifest.settings.given.baseFormatSave && hasManifestOfModel() &&
                         readFileStart(path_ / modelName, 4096).find("<cascade>") != std::string::npos &&
                         cascadeXml(readModel(path_ / modelName)) == text;
  std::string record = earlier;
  if (!Manifest::isOfModel(earlier, text))
    record = isRespelt ? Manifest::withModel(earlier, text) : manifest.json(text, earlier);
  record = manifest.withDetector(record);
  if (record != earlier) writeFileAtomically(path_ / manifestName, record);
  writeFileAtomically(path_ / modelName, text);
  if (!hasStage(cascade.stages.size())) fs::remove(path_ / partialName);
  return path_ / modelName;
}

fs::path TrainingFolder::saveReport(const std::string& html) const {
  OutputFile(path_ / reportName, outputs::report).write(html);
  return path_ / reportName;
}

}  // namespace cascade
