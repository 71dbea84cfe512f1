#include "samples/io/hog_file.hpp"

#include <opencv2/core.hpp>

#include "features/hog/hog_plan.hpp"
#include "samples/io/errors.hpp"
#include "samples/io/files.hpp"
#include "samples/io/text.hpp"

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
  checkHogModel(model);
  return model;
}

}  // namespace

bool isHogFile(const std::filesystem::path& file) {
  if (!isFile(file)) return false;
  const std::string start = readFileStart(file, 4096);
  const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
  return has("blockStride") && has("winSize") && !has("<stages>");
}

HogModel HogModel::load(const std::string& file) {
  const std::string text = readFile(file, mostXmlBytes);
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

void HogModel::save(const std::string& file) const {
  checkHogModel(*this);
  const std::string extension = lowerCase(std::filesystem::path(file).extension().string());
  cv::FileStorage storage(extension == ".yml" || extension == ".yaml" ? ".yml" : ".xml",
                          cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  storage.startWriteStruct("hog", cv::FileNode::MAP, hogTypeName);
  storage << "winSize" << window << "blockSize" << block << "blockStride" << blockStride << "cellSize" << cell
          << "nbins" << bins << "derivAperture" << 1 << "winSigma" << effectiveSigma(*this)
          << "histogramNormType" << 0 << "L2HysThreshold" << clip << "gammaCorrection" << (gamma ? 1 : 0)
          << "nlevels" << levels << "signedGradient" << (signedGradient ? 1 : 0);
  if (!weights.empty()) storage << "SVMDetector" << weights;
  storage.endWriteStruct();
  writeFileAtomically(file, storage.releaseAndGetString());
}

}  // namespace cascade
