#include "features/hog/hog_file.hpp"

#include <opencv2/core.hpp>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "features/hog/hog_plan.hpp"

namespace cascade {
namespace {

constexpr const char* hogTypeName = "opencv-object-detector-hog";

cv::FileNode hogEntry(const cv::FileNode& root, const char* key) {
  if (root[key].isNone()) throw Error("{} is missing", key);
  return root[key];
}

double hogNumber(const cv::FileNode& node, const char* key) {
  if (!node.isInt() && !node.isReal()) throw Error("{} has something other than a number", key);
  return node.real();
}

int hogInteger(const cv::FileNode& node, const char* key) {
  const double value = hogNumber(node, key);
  if (value != std::floor(value) || std::abs(value) > INT32_MAX) throw Error("{} cannot have {}", key, value);
  return static_cast<int>(value);
}

HogModel hogModelIn(const cv::FileNode& root) {
  if (!root.isMap()) throw Error("it is not a file that cv::HOGDescriptor saved");
  const auto size = [&](const char* key) {
    const cv::FileNode node = hogEntry(root, key);
    if (!node.isSeq() || node.size() != 2) throw Error("{} should be a width and a height", key);
    return cv::Size(hogInteger(node[0], key), hogInteger(node[1], key));
  };
  const auto integer = [&](const char* key) { return hogInteger(hogEntry(root, key), key); };
  const auto number = [&](const char* key) { return hogNumber(hogEntry(root, key), key); };
  HogModel model{size("winSize"),
                 size("blockSize"),
                 size("blockStride"),
                 size("cellSize"),
                 integer("nbins"),
                 number("winSigma"),
                 number("L2HysThreshold"),
                 integer("gammaCorrection") != 0,
                 !root["signedGradient"].isNone() && integer("signedGradient") != 0,
                 integer("nlevels")};
  for (const cv::FileNode& weight : root["SVMDetector"])
    model.weights.push_back(static_cast<float>(hogNumber(weight, "SVMDetector")));
  requireValidHog(model);
  return model;
}

/// OpenCV's parsers recurse without a limit. In XML, YAML and JSON alike, each level takes one of these
/// marks, and a model has only a few dozen.
void requireShallow(const std::string& file, std::string_view text) {
  size_t marks = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    const bool isSign = std::isdigit(static_cast<unsigned char>(text[i + 1])) != 0 || text[i + 1] == '.';
    if (std::string_view("<[{:").find(text[i]) != std::string_view::npos || (text[i] == '-' && !isSign))
      ++marks;
  }
  constexpr size_t mostMarks = 1000;
  if (marks > mostMarks)
    throw PastLimit("{} is no HOG model: it has over {} elements or levels", file, mostMarks);
}

}  // namespace

bool isHogFile(const std::filesystem::path& file) {
  if (!isFile(file)) return false;
  const std::string start = readUnzippedStart(file, 4096);
  const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
  return has("blockStride") && has("winSize") && !has("<stages>");
}

HogModel HogModel::load(const std::string& file) {
  const std::string text = readModelText(file);
  requireShallow(file, text);
  try {
    // From memory, since OpenCV gives a ? in a file's name a meaning of its own.
    const cv::FileStorage storage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    return hogModelIn(storage.getFirstTopLevelNode());
  } catch (const cv::Exception& error) {
    throw Error("{} is no HOG file that OpenCV can parse: {} {}", file, error.err, error.func);
  } catch (const std::exception& error) {
    throw Error("{}: {}", file, error.what());
  }
}

HogModel readHogDetector(const std::filesystem::path& file) {
  HogModel model = HogModel::load(file.string());
  if (model.weights.empty())
    throw Error("{} has no SVMDetector, so it can describe but not detect", file.string());
  return model;
}

std::string hogFileText(const HogModel& model, const std::filesystem::path& file) {
  requireValidHog(model);
  cv::FileStorage storage(hasExtension(file, ".yml .yaml") ? ".yml" : ".xml",
                          cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  storage.startWriteStruct("hog", cv::FileNode::MAP, hogTypeName);
  storage << "winSize" << model.window << "blockSize" << model.block << "blockStride" << model.blockStride;
  storage << "cellSize" << model.cell << "nbins" << model.bins << "derivAperture" << 1;
  storage << "winSigma" << effectiveSigma(model) << "histogramNormType" << 0 << "L2HysThreshold"
          << model.clip;
  storage << "gammaCorrection" << (model.gamma ? 1 : 0) << "nlevels" << model.levels;
  storage << "signedGradient" << (model.signedGradient ? 1 : 0);
  if (!model.weights.empty()) storage << "SVMDetector" << model.weights;
  storage.endWriteStruct();
  return storage.releaseAndGetString();
}

void HogModel::save(const std::string& file) const { writeFileAtomically(file, hogFileText(*this, file)); }

}  // namespace cascade
