#include "trainer/training/folder/detector_folder.hpp"

#include <fmt/ranges.h>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/network/learning_tasks.hpp"
#include "samples/io/fingerprint.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/detect_script.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/model/onnx_file.hpp"
#include "trainer/training/folder/set_aside.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr const char* cascadeName = "cascade.xml";
constexpr const char* proposalsName = "proposals.xml";
constexpr const char* refinerName = "refiner.onnx";
constexpr const char* scriptName = "detect.py";
constexpr const char* settingsName = "detector.json";
/// In the order to delete them in.
constexpr std::array partNames{refinerName, proposalsName, scriptName, settingsName};

/// Git and Windows change the ends of a text's lines.
std::string hashOfPart(std::string_view name, std::string bytes) {
  if (name != refinerName) std::erase(bytes, '\r');
  return hashOfText(bytes);
}

bool isRecordedIn(const DetectorRecord& record, const fs::path& file) {
  const auto entry = record.hashes.find(file.filename().string());
  return entry != record.hashes.end() && isFile(file) &&
         entry->second == hashOfPart(entry->first, readFile(file, mostXmlBytes));
}

}  // namespace

bool DetectorFolder::usesNameOf(const fs::path& file) {
  return std::ranges::count(partNames, file.filename().string()) > 0;
}

std::vector<std::pair<std::string, std::string>> DetectorFolder::filesOf(const WholeDetector& detector,
                                                                         std::string_view cascade) {
  std::vector<std::pair<std::string, std::string>> files{{scriptName, std::string(detectScript())},
                                                         {proposalsName, cascadeXml(detector.proposals)},
                                                         {refinerName, onnxBytes(detector.refiner)}};
  FileHashes hashes{{cascadeName, hashOfPart(cascadeName, std::string(cascade))}};
  for (const auto& [name, bytes] : files) hashes[name] = hashOfPart(name, bytes);
  files.emplace(files.begin(), settingsName, detectorJson(detector, hashes));
  return files;
}

bool DetectorFolder::hasDetector() const {
  const auto has = [&](const char* name) { return isThere(path_ / name); };
  return std::ranges::count_if(std::array{refinerName, proposalsName, settingsName}, has) >= 2 ||
         (isReadable(path_ / settingsName) &&
          readFileStart(path_ / settingsName, 1 << 16).find("\"window_overlap\"") != std::string::npos);
}

std::vector<fs::path> DetectorFolder::files() const {
  std::vector<fs::path> found;
  for (const char* name : partNames) {
    if (isThere(path_ / name)) found.push_back(path_ / name);
  }
  return found;
}

std::shared_ptr<const WholeDetector> DetectorFolder::read(bool withCascade) const {
  for (const char* name : {settingsName, proposalsName, refinerName}) {
    if (!isFile(path_ / name)) throw Error("{} is missing", (path_ / name).string());
  }
  const DetectorRecord record = readDetectorJson(path_ / settingsName);
  const auto detector = std::make_shared<WholeDetector>(record.detector);
  detector->refiner = readOnnx(path_ / refinerName);
  detector->proposals = readRunnableModel(path_ / proposalsName);
  for (const char* name : {refinerName, proposalsName, cascadeName}) {
    if ((withCascade || name != cascadeName) && !isRecordedIn(record, path_ / name)) {
      throw Error("{} does not belong with {}: it has been changed, or is of another model",
                  (path_ / name).string(), settingsName);
    }
  }
  const Network& refiner = detector->refiner;
  const std::string settings = (path_ / settingsName).string();
  if (std::ssize(detector->labels) + boxOutputs != refiner.outputs()) {
    throw Error("{}: the number of \"labels\" is {}, but that of the refiner's classes is {}", settings,
                detector->labels.size(), refiner.outputs() - boxOutputs);
  }
  if (const Network& said = record.detector.refiner;
      said.side != refiner.side || said.channels() != refiner.channels()) {
    throw Error("{}: \"crop\" must be the refiner's, with \"side\" {} and \"channels\" {}", settings,
                refiner.side, refiner.channels());
  }
  return detector;
}

std::shared_ptr<const WholeDetector> DetectorFolder::load() const try {
  return hasDetector() ? read(true) : nullptr;
} catch (const Error& error) {
  throw Error("{}. To run the cascade alone, name {}", error.what(), (path_ / cascadeName).string());
}

std::shared_ptr<const WholeDetector> DetectorFolder::loadWithoutCascade() const try {
  return hasDetector() ? read(false) : nullptr;
} catch (const Error& error) {
  log_.warn("the folder's whole detector cannot be used: {}", error.what());
  return nullptr;
}

std::optional<DetectorRecord> DetectorFolder::record() const try {
  return isFile(path_ / settingsName) ? std::optional(readDetectorJson(path_ / settingsName)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

bool DetectorFolder::isOfCascade() const {
  const std::optional<DetectorRecord> found = record();
  return found && isRecordedIn(*found, path_ / cascadeName);
}

void DetectorFolder::makeRoom() const {
  clear();
  for (const fs::path& file : files())
    log_.warn("{} would be overwritten, so it is kept as {}", file.string(), renamedAsPrevious(file));
}

void DetectorFolder::save(const WholeDetector& detector, std::string_view cascade) const {
  makeRoom();
  for (const auto& [name, bytes] : filesOf(detector, cascade)) writeFileAtomically(path_ / name, bytes);
}

void DetectorFolder::keepFor(std::string_view cascade) const {
  const std::string before = readDetectorJson(path_ / settingsName).hashes[cascadeName];
  const std::string now = hashOfPart(cascadeName, std::string(cascade));
  // The rest of the text stays, since it may be the user's.
  std::string text = readFile(path_ / settingsName);
  const size_t place = text.find('"' + before + '"', text.rfind(fmt::format("\"{}\"", cascadeName)));
  if (place == std::string::npos)
    throw Error("{} has no hash of {}", (path_ / settingsName).string(), cascadeName);
  if (before != now) writeFileAtomically(path_ / settingsName, text.replace(place + 1, before.size(), now));
  if (!isThere(path_ / scriptName)) writeFileAtomically(path_ / scriptName, detectScript());
}

void DetectorFolder::clear() const {
  const std::optional<DetectorRecord> found = record();
  if (!found) return setAside();
  for (const fs::path& file : files()) {
    if (file.filename() == settingsName ? !found->isEdited : isRecordedIn(*found, file)) {
      fs::remove(file);
    } else {
      log_.warn("{} is not as it was written, so it is kept as {}", file.string(), renamedAsPrevious(file));
    }
  }
}

void DetectorFolder::setAside() const {
  if (!hasDetector()) return;
  std::vector<std::string> names;
  std::ranges::transform(files(), std::back_inserter(names), renamedAsPrevious);
  log_.warn("the earlier whole detector in {} is no longer part of the model, and is kept as {}",
            path_.string(), fmt::join(names, ", "));
}

}  // namespace cascade
