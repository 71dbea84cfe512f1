#include <spdlog/spdlog.h>

#include "apps/common/option_table.hpp"
#include "features/base/files.hpp"
#include "trainer/model/model_reader.hpp"
#include "trainer/model/model_writer.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

FinishedModel readFolderOrModel(const fs::path& path, const TrainingSettings& clues) {
  if (!isFolder(path)) return readModel(path);
  WeightClues weight{clues.threeBandWeight, {}};
  if (!clues.positives.empty())
    weight.positives = [&](Size window) { return readPositives(clues, window).crops.windows; };
  const std::optional<SavedRun> saved = TrainingFolder(path).load(SIZE_MAX, weight);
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
  int stageCount = 0;
  TrainingSettings clues;
  std::vector<std::string> files;
  OptionTable table(
      "convert-cascade",
      "convert-cascade IN OUT writes a training folder, or a cascade in either format, as a cascade.");
  table.add("--format", "NAME=new", "new, or old (Haar only)", [&](const std::string& text) {
    Warnings ignored;
    oldFormat = parseName("--format", text, std::array<std::string_view, 2>{"new", "old"}, ignored) == 1;
  });
  table.addInteger("--stages", stageCount, "Only the first N stages", 1);
  table.addThreeBandWeight(clues.threeBandWeight);
  repeatable(table.add("--positives", "PATH",
                       "The samples that a folder was trained on, which can show that weight",
                       [&](const std::string& text) { clues.positives.emplace_back(text); }));
  table.addFinding(clues.reading);
  const ParsedWords parsed = table.parse(words, {.operands = &files});
  if (!startProgram(parsed)) return;
  const auto threads = limitThreads(-1);
  if (files.size() != 2) throw UsageError("give two paths, IN and OUT, not {}", files.size());

  OutputGuard& guard = *parsed.guard;
  guard.addInputs({files[0]});
  guard.addInputs(clues.positives);
  if (isFolder(files[0])) guard.addInputs(TrainingFolder(files[0]).filesToResumeFrom());

  FinishedModel model = readFolderOrModel(files[0], clues);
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
    TrainingFolder(file.parent_path()).dropStaleRecords();
  spdlog::info("{} has {} stages", files[1], model.stages.size());
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("convert-cascade", [&] { cascade::run({argv + 1, argv + argc}); });
}
