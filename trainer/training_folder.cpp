#include "trainer/training_folder.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>

#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "trainer/model/model_reader.hpp"
#include "trainer/model/model_writer.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr const char* paramsName = "params.xml";
constexpr const char* modelName = "cascade.xml";
constexpr const char* partialName = "cascade-partial.xml";
constexpr const char* stageStem = "stage";
constexpr const char* checkpointStem = "checkpoint";

void setAside(const fs::path& file) {
  fs::path target;
  for (int copy = 1; target.empty() || fs::exists(target); ++copy) {
    target = file.parent_path() /
             fmt::format("{}-previous{}.xml", file.stem().string(), copy == 1 ? "" : std::to_string(copy));
  }
  fs::rename(file, target);
  spdlog::warn("{} does not belong to the stages that training goes on from; it is now {}", file.string(),
               target.filename().string());
}

}  // namespace

fs::path TrainingFolder::numbered(const char* stem, size_t number) const {
  return path_ / fmt::format("{}{}.xml", stem, number);
}

bool TrainingFolder::hasStage(size_t number) const { return fs::exists(numbered(stageStem, number)); }

std::vector<fs::path> TrainingFolder::numberedFilesFrom(size_t first) const {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path_)) {
    const std::string name = file.filename().string();
    size_t number = 0;
    std::from_chars(name.data() + std::min(name.find_first_of("0123456789"), name.size()),
                    name.data() + name.size(), number);
    if (number >= first &&
        (file == numbered(stageStem, number) || file == numbered(checkpointStem, number))) {
      files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::optional<SavedRun> TrainingFolder::load(size_t stageLimit) const {
  if (!fs::exists(path_ / paramsName)) return std::nullopt;
  SavedRun saved{{readParams(path_ / paramsName), {}}, {}};
  const FeaturePool pool(saved.cascade.params.features);
  for (size_t number = 0; number < stageLimit && hasStage(number); ++number) {
    Stage& stage = saved.cascade.stages.emplace_back(readStage(numbered(stageStem, number), pool));
    saved.checkpoint.reset();
    const fs::path file = numbered(checkpointStem, number);
    if (!fs::exists(file)) continue;
    Checkpoint checkpoint = readCheckpoint(file);
    if (!restoreLeaves(stage, checkpoint.leaves)) {
      spdlog::warn("{} is not the checkpoint of stage{}.xml as that is now; ignoring it", file.string(),
                   number);
      continue;
    }
    saved.cascade.params.features.threeBandWeight = checkpoint.threeBandWeight;
    saved.checkpoint = std::move(checkpoint);
  }
  return saved;
}

void TrainingFolder::create() const {
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) throw Error("cannot create the folder {}: {}", path_.string(), error.message());
  requireWritable(path_);
}

void TrainingFolder::clear() const {
  for (const char* name : {modelName, partialName}) fs::remove(path_ / name);
  for (const fs::path& file : numberedFilesFrom(0)) fs::remove(file);
  fs::remove(path_ / paramsName);
}

void TrainingFolder::prepareToExtend(const Cascade& cascade) const {
  const size_t next = cascade.stages.size();
  for (const fs::path& file : numberedFilesFrom(next)) {
    // A run that was stopped between its two writes leaves this one, and it is about to be written again.
    if (file == numbered(checkpointStem, next) && !hasStage(next)) continue;
    setAside(file);
  }
  if (next > 0) writeFileAtomically(path_ / partialName, cascadeXml(cascade));
  if (!fs::exists(path_ / modelName)) return;
  const std::string model = readFile(path_ / modelName);
  Cascade prefix = cascade;
  const bool haar = cascade.params.features.type == FeatureType::haar;
  const auto isModel = [&] {
    return model == cascadeXml(prefix) || (haar && model == oldFormatCascadeXml(prefix));
  };
  while (!prefix.stages.empty() && !isModel()) prefix.stages.pop_back();
  if (prefix.stages.empty()) {
    setAside(path_ / modelName);
  } else {
    fs::remove(path_ / modelName);
  }
}

void TrainingFolder::saveLastStage(const Cascade& cascade, const Checkpoint& checkpoint) const {
  const size_t number = cascade.stages.size() - 1;
  if (number == 0) writeFileAtomically(path_ / paramsName, paramsXml(cascade.params));
  writeFileAtomically(numbered(checkpointStem, number), checkpointXml(checkpoint));
  writeFileAtomically(numbered(stageStem, number),
                      stageXml(cascade.stages.back(), number, cascade.params.features.type));
  writeFileAtomically(path_ / partialName, cascadeXml(cascade));
}

fs::path TrainingFolder::saveModel(const Cascade& cascade, bool oldFormat) const {
  writeFileAtomically(path_ / modelName, oldFormat ? oldFormatCascadeXml(cascade) : cascadeXml(cascade));
  if (!hasStage(cascade.stages.size())) fs::remove(path_ / partialName);
  return path_ / modelName;
}

}  // namespace cascade
