#include "trainer/training/folder/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "samples/io/xml_file.hpp"

namespace cascade {
namespace {

constexpr int formatVersion = 1;

// OpenCV's storage has no 64-bit integers, so they are strings.

uint64_t readWide(const XmlElement& parent, const char* name, int base = 10) {
  const std::string text = parent.text(name);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size())
    parent.reject(fmt::format("<{}> cannot be {}", name, text));
  return value;
}

void writeFingerprint(cv::FileStorage& out, const std::string& name, Fingerprint fingerprint) {
  out << name << "{" << "count" << std::to_string(fingerprint.count);
  out << "hash" << inHex(fingerprint.hash) << "}";
}

Fingerprint readFingerprint(const XmlElement& element) {
  const Fingerprint fingerprint{readWide(element, "count"), readWide(element, "hash", 16)};
  if (fingerprint.count == 0) element.reject("<count> cannot be 0");
  return fingerprint;
}

}  // namespace

std::string checkpointXml(const Checkpoint& checkpoint) {
  return xmlDocument("checkpoint", [&](cv::FileStorage& out) {
    out << "formatVersion" << formatVersion;
    out << "stream" << "{" << "visit" << std::to_string(checkpoint.nextDraw.visit);
    out << "window" << std::to_string(checkpoint.nextDraw.ordinal);
    out << "acceptanceRatio" << checkpoint.acceptanceRatio << "}";
    out << "leafValues" << checkpoint.leaves << "threeBandWeight" << checkpoint.threeBandWeight;
    out << "options" << "{" << "numPos" << checkpoint.positiveCount << "numNeg" << checkpoint.negativeCount;
    out << "numStages" << checkpoint.stageCount << "acceptanceRatioBreakValue"
        << checkpoint.acceptanceRatioBreak;
    out << "seed" << std::to_string(checkpoint.seed) << "}";
    writeFingerprint(out, "positives", checkpoint.positives);
    writeFingerprint(out, "backgrounds", checkpoint.backgrounds);
    if (checkpoint.hardNegatives) out << "hardNegatives" << inHex(*checkpoint.hardNegatives);
  });
}

Checkpoint readCheckpoint(const std::filesystem::path& path) {
  const XmlFile file(path);
  const XmlElement root = file.storageRoot();
  root.requireFormatVersion(formatVersion);
  const XmlElement stream = root.child("stream");
  const XmlElement settings = root.child("options");
  Checkpoint checkpoint{{readWide(stream, "visit"), static_cast<uint32_t>(readWide(stream, "window"))},
                        stream.number("acceptanceRatio"),
                        root.numbers("leafValues"),
                        root.integer("threeBandWeight"),
                        settings.integer("numPos"),
                        settings.integer("numNeg"),
                        settings.integer("numStages"),
                        settings.number("acceptanceRatioBreakValue"),
                        readWide(settings, "seed"),
                        readFingerprint(root.child("positives")),
                        readFingerprint(root.child("backgrounds"))};
  if (root.has("hardNegatives")) checkpoint.hardNegatives = readWide(root, "hardNegatives", 16);
  if (checkpoint.acceptanceRatio <= 0 || checkpoint.acceptanceRatio > 1)
    root.reject("<acceptanceRatio> is not a share");
  if (checkpoint.threeBandWeight != 2 && checkpoint.threeBandWeight != 3)
    root.reject("<threeBandWeight> is not 2 or 3");
  return checkpoint;
}

std::vector<double> leavesOf(const Stage& stage) {
  std::vector<double> leaves;
  for (const Tree& tree : stage.trees) leaves.insert(leaves.end(), tree.leaves.begin(), tree.leaves.end());
  return leaves;
}

bool hasLeaves(const Stage& stage, const std::vector<double>& leaves) {
  const auto asStored = [](double leaf) { return static_cast<float>(leaf); };
  return std::ranges::equal(leavesOf(stage), leaves, {}, asStored, asStored);
}

bool restoreLeaves(Stage& stage, const std::vector<double>& leaves) {
  if (!hasLeaves(stage, leaves)) return false;
  auto next = leaves.begin();
  for (Tree& tree : stage.trees) {
    for (double& leaf : tree.leaves) leaf = *next++;
  }
  return true;
}

}  // namespace cascade
