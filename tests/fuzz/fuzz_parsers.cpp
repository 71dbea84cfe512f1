// libFuzzer's entry point. CASCADE_FUZZ_TARGET names the parser; scripts/fuzz runs them all.
// Any exception but our own Error is a finding, as is any sanitizer report.

#include <spdlog/spdlog.h>

#include <map>

#include "apps/common/child_process.hpp"
#include "apps/create_samples/command_line.hpp"
#include "apps/train_cascade/command_line.hpp"
#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/formats/result_set.hpp"
#include "samples/io/image_file.hpp"
#include "samples/windows/vec_file.hpp"
#include "samples/windows/window_choice.hpp"
#include "trainer/model/detector_json.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/model/onnx_file.hpp"
#include "trainer/training/folder/checkpoint.hpp"
#include "trainer/training/folder/recipe_record.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

template <class Work>
void mayRefuse(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    spdlog::debug("{}", error.what());
  }
}

fs::path stored(const fs::path& file, std::string_view bytes) {
  writeFileAtomically(file, bytes, Durability::unsynced);
  return file;
}

void useBoxes(const fs::path& path) {
  Findings findings;
  for (const ImageEntry& entry : readDataset({{path}}, Purpose::backgrounds).entries) {
    trainingBoxes(entry, {64, 48}, findings);
    partsWithoutObjects(entry, {64, 48}, {6, 6});
  }
}

void fuzzVec(std::string_view bytes) {
  isCutShort(stored("input", bytes));
  const WindowSet rows = readVecRows("input");
  if (rows.size() > 0) shapedAs(rows, likeliestShape(rows), "input");
}

void fuzzList(std::string_view bytes) { useBoxes(stored("input", bytes)); }

void fuzzYolo(std::string_view bytes) {
  // All the formats of text are recognised under the first name, and settings under the others.
  const char* name =
      bytes.starts_with("path") ? "data.yaml" : (bytes.starts_with("classes") ? "obj.data" : "a.txt");
  stored(name, bytes);
  mayRefuse([] { useBoxes("."); });
  fs::remove(name);
}

void fuzzOptions(std::string_view bytes) {
  const std::vector<std::string_view> views = splitWords(bytes, "\n");
  // Only the file made here is read.
  const std::vector<std::string> words = bytes.find("--config") == std::string_view::npos
                                             ? std::vector<std::string>(views.begin(), views.end())
                                             : std::vector<std::string>();
  mayRefuse([&] { const TrainCommand command(words); });
  mayRefuse([&] { const SamplesCommand command(words); });
  const TrainCommand command({"--config", stored("input", bytes).string()});
}

/// What is made of XML and JSON once the libraries have parsed them.
void fuzzDocuments(std::string_view bytes) {
  const fs::path file = stored(bytes.starts_with('{') || bytes.starts_with('[') ? "a.json" : "a.xml", bytes);
  mayRefuse([&] { useBoxes(file); });
  mayRefuse([&] { readCheckpoint(file); });
  mayRefuse([&] { readRecipeRecord(file); });
  mayRefuse([&] { readStage(file, FeaturePool({FeatureType::haar, {4, 4}})); });
  const FinishedModel model = readModel(file);
  cascadeXml(firstStages(model, 1));
  if (model.params.features.type == FeatureType::haar) oldFormatCascadeXml(model);
}

void fuzzDetector(std::string_view bytes) {
  mayRefuse([&] { readOnnx(stored("input", bytes)); });
  const DetectorRecord record = readDetectorJson("input");
  detectorJson(record.detector, record.hashes);
}

void fuzzResults(std::string_view bytes) {
  static const ImageSet truth = readDataset({{stored("truth.dat", "a.png 1 2 2 9 9\n")}}, Purpose::truth);
  readResults(stored(bytes.starts_with('{') || bytes.starts_with('[') ? "a.json" : "a.csv", bytes), truth, {},
              {});
}

using Target = void (*)(std::string_view);

Target startFuzzing() {
  static const ScratchFolder folder;
  fs::current_path(folder.path());
  for (const char* name : {"a.png", "b 1.png"}) stored(name, "");
  spdlog::set_level(spdlog::level::off);
  const char* name = std::getenv("CASCADE_FUZZ_TARGET");
  const std::map<std::string, Target> targets{
      {"vec", fuzzVec},         {"list", fuzzList},           {"yolo", fuzzYolo},
      {"options", fuzzOptions}, {"documents", fuzzDocuments}, {"detector", fuzzDetector},
      {"results", fuzzResults}};
  return targets.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace cascade

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto target = cascade::startFuzzing();
  cascade::mayRefuse([&] { target({data, size}); });
  return 0;
}
