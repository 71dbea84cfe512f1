#include <spdlog/spdlog.h>

#include "apps/common/program.hpp"
#include "features/base/files.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

FinishedModel readFolderOrModel(const fs::path& path, const TrainingSettings& clues, const Runtime& runtime) {
  if (!isFolder(path)) return readModel(path);
  WeightClues weight{clues.given.threeBandWeight, {}};
  if (!clues.positives.empty())
    weight.positives = [&](Size window) { return readPositives(clues, window, runtime).crops.windows; };
  const std::optional<SavedRun> saved = TrainingFolder(path, runtime.log).load(SIZE_MAX, weight);
  if (!saved) throw Error("{} is not a training folder: it has no params.xml", path.string());
  if (saved->cascade.stages.empty()) throw Error("{} has no finished stage", path.string());
  const size_t count = saved->cascade.stages.size();
  if (const auto later = TrainingFolder(path).numberedFilesFrom(count + 1); !later.empty()) {
    spdlog::warn("stage{}.xml is missing, so {} and the others after it are left out", count,
                 later.back().string());
  }
  return finishedModel(saved->cascade);
}

void run(const std::vector<std::string>& words) {
  bool oldFormat = false;
  std::optional<int> stages;
  TrainingSettings clues;
  const Fields own{choice("format", oldFormat, {"new", "old"}, {false, true}, "The old one holds only Haar"),
                   field("stages", stages, "Only the first N stages", {1}),
                   field("three_band_weight", clues.given.threeBandWeight,
                         "3 for Haar stages of OpenCV 3.4.6 or earlier, else 2", {2, 3}),
                   field("positives", clues.positives,
                         "The samples that a folder was trained on, which can show that weight")
                       .reads("PATH")};
  Command command;
  command.parse(
      {"convert-cascade",
       "convert-cascade IN OUT writes a training folder, or a cascade in either format, as a cascade.",
       own + pictureFields(clues.positives.reading), "", true},
      words);
  if (!startProgram(command)) return;
  const std::vector<std::string> files(command.operands.begin(), command.operands.end());
  if (files.size() != 2) throw UsageError("give two paths, IN and OUT, not {}", files.size());

  OutputGuard& guard = command.guard();
  guard.addInputs({files[0]});
  if (isFolder(files[0])) guard.addInputs(TrainingFolder(files[0]).filesToResumeFrom());

  const Runtime runtime = openRuntime(command.context);
  FinishedModel model = readFolderOrModel(files[0], clues, runtime);
  const int stageCount = stages.value_or(0);
  if (std::cmp_greater(stageCount, model.stages.size()))
    throw Error("--stages is {}, but {} has {}", stageCount, files[0], model.stages.size());
  if (stageCount > 0) model = firstStages(model, stageCount);
  if (oldFormat && model.params.features.type != FeatureType::haar)
    throw Error("{} is LBP, and the old format holds only Haar", files[0]);
  if (oldFormat && !isZeroSum(model)) {
    spdlog::warn(
        "some features do not sum to zero. OpenCV 4 reads them as they are, but 2.4 and 3 change them in the "
        "old format");
  }
  const OutputFile output = guard.open(files[1], outputs::convertedCascade);
  output.write(oldFormat ? oldFormatCascadeXml(model) : cascadeXml(model));
  if (const fs::path file = fs::canonical(output.path()); file.filename() == "cascade.xml")
    TrainingFolder(file.parent_path(), runtime.log).replaceRecords("");
  spdlog::info("{} has {} stages", files[1], model.stages.size());
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("convert-cascade", [&] { cascade::run({argv + 1, argv + argc}); });
}
