#include "trainer/model.hpp"

#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "features/hog/hog_file.hpp"
#include "samples/io/modules.hpp"
#include "samples/io/output_guard.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/objdetect_module.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/training/folder/detector_folder.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade {
namespace {

DetectionModel builtInModel(const std::string& name) {
  const bool daimler = name == "hog:daimler";
  if (!daimler && name != "hog:people")
    throw UsageError("the built-in HOG models are hog:people and hog:daimler, not {}", name);
  HogModel hog;
  if (daimler) hog.window = {48, 96};
  functionOfModule<decltype(cascadePeopleWeights)>("objdetect", "cascadePeopleWeights")(daimler, hog.weights);
  DetectionModel model(name, hog);
  model.label = "person";
  return model;
}

/// Leaves `folder` with the files of `detector`, which may be null, and with none of another. It refuses
/// before it changes anything.
void replaceDetector(const std::filesystem::path& folder, const WholeDetector* detector,
                     const OutputFile& cascadeFile, const std::string& cascade, const OutputGuard& guard) {
  static const OutputKind part{"a part of a saved detector"};
  const DetectorFolder earlier(folder);
  if (detector == nullptr && !earlier.hasDetector()) return;
  std::vector<std::pair<std::string, std::string>> files;
  if (detector != nullptr) files = DetectorFolder::filesOf(*detector, cascade);
  const auto staysTheSame = [&](const std::filesystem::path& file) {
    return std::ranges::count(files, std::pair(file.filename().string(), readFile(file, mostXmlBytes))) > 0;
  };
  std::vector<std::filesystem::path> stale = earlier.files();
  std::erase_if(stale, staysTheSame);
  for (const std::filesystem::path& file : stale) guard.openAmongMany(file, part).requireReplaceable();
  if (isFile(cascadeFile.path()) && readFile(cascadeFile.path(), mostXmlBytes) != cascade)
    cascadeFile.requireReplaceable();
  if (!stale.empty()) earlier.makeRoom();
  for (const auto& [name, bytes] : files) guard.openAmongMany(folder / name, part).write(bytes);
}

}  // namespace

Model::Model(const DetectionModel& model) : data_(std::make_shared<DetectionModel>(model)) {}

Model Model::load(const std::filesystem::path& path) {
  if (!isThere(path) && path.string().starts_with("hog:")) return Model(builtInModel(path.string()));
  const std::filesystem::path file = modelFileAt(path);
  DetectionModel model = isHogFile(file) ? DetectionModel(path.string(), readHogDetector(file))
                                         : DetectionModel(path.string(), readRunnableModel(path));
  model.file = file;
  if (file.filename() == "cascade.xml") model.manifest = TrainingFolder(file.parent_path()).manifestOfModel();
  model.label = Manifest::labelIn(model.manifest).value_or(model.label);
  if (model.stored && isFolder(path)) model.setWhole(DetectorFolder(path).load());
  return Model(model);
}

void Model::save(const std::filesystem::path& path, bool overwrite) const {
  if (path.empty() || hasExtension(path, ".gz"))
    throw UsageError("a model is saved in a folder or a .xml, .yml or .yaml file, not \"{}\"", path.string());
  const bool isFolderName = !hasExtension(path, ".xml .yml .yaml");
  const std::filesystem::path file = isFolderName ? path / "cascade.xml" : path;
  const std::string text = data_->stored ? cascadeXml(*data_->stored) : hogFileText(data_->hog, file);
  OutputGuard guard;
  if (overwrite) guard.allowOverwriting();
  guard.reserve(TrainingFolder::dependsOn);
  const OutputFile output = guard.open(file, data_->stored ? outputs::convertedCascade : outputs::hogModel);
  if (isFolderName) replaceDetector(path, data_->whole.get(), output, text, guard);
  output.write(text);
  if (file.filename() == "cascade.xml") TrainingFolder(file.parent_path()).replaceRecords(data_->manifest);
}

cv::Size Model::window() const { return asCvSize(data_->window); }
int Model::stageCount() const { return data_->cascade ? data_->cascade->view().stageCount : 0; }
const std::string& Model::label() const { return data_->label; }
std::vector<std::string> Model::labels() const {
  return isWhole() ? data_->whole->labels : std::vector{label()};
}
bool Model::isWhole() const { return data_->whole != nullptr; }

}  // namespace cascade
