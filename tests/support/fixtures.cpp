#include "tests/support/fixtures.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/demo/drawn_faces.hpp"
#include "features/base/files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade::test {

void forEachInstructionSet(const std::function<void()>& body) {
  const auto supported = hwy::SupportedTargets();
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(supported);
}

cv::Mat resized(const cv::Mat& image, Size size) {
  cv::Mat result;
  cv::resize(image, result, {size.width, size.height}, 0, 0, cv::INTER_LINEAR_EXACT);
  return result;
}

cv::Mat noise(Size size, cv::RNG& random) {
  cv::Mat image(size.height, size.width, CV_8UC1);
  random.fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

std::vector<FeatureParams> featureKinds(Size window) {
  return {
      {FeatureType::haar, window}, {FeatureType::haar, window, HaarMode::all}, {FeatureType::lbp, window}};
}

Stage randomStage(const FeaturePool& pool, int depth, cv::RNG& random) {
  Stage stage{std::vector<Tree>(5), 0};
  const int nodeCount = (1 << depth) - 1;
  for (Tree& tree : stage.trees) {
    for (int i = 0; i < nodeCount; ++i) {
      TreeNode& node = tree.nodes.emplace_back();
      node.split.feature = random.uniform(0, static_cast<int>(pool.size()));
      if (pool.params().type == FeatureType::haar) {
        node.split.threshold = random.uniform(-0.02F, 0.02F);
      } else {
        for (uint32_t& word : node.split.leftCodes.words) word = random.next();
      }
      for (int side = 0; side < 2; ++side) {
        const int child = 2 * i + 1 + side;
        node.children[side] = child < nodeCount ? child : nodeCount - child;
      }
    }
    for (int i = 0; i <= nodeCount; ++i)
      tree.leaves.push_back((i % 2 == 0 ? 1 : -1) * random.uniform(0.5, 1.0));
  }
  return stage;
}

WindowSet facesThenClutter(Size window, size_t countOfEach, cv::RNG& random) {
  WindowSet samples = drawFaceSamples(window, countOfEach, random);
  samples.append(std::vector<uint8_t>(window.area(), 90).data());
  while (samples.size() < 2 * countOfEach)
    samples.append(resized(drawClutter({40, 40}, random), window).data);
  return samples;
}

void put(const std::filesystem::path& file, std::string_view bytes) {
  std::filesystem::create_directories(file.parent_path());
  writeFileAtomically(file, bytes, Durability::unsynced);
}

void put(const std::filesystem::path& file, const cv::Mat& image) {
  std::filesystem::create_directories(file.parent_path());
  writeFileAtomically(file, encodeImage(image, file), Durability::unsynced);
}

Backgrounds::Backgrounds(const std::vector<Size>& sizes, cv::RNG& random) {
  for (const Size size : sizes) {
    const std::filesystem::path file = folder / fmt::format("{}.pgm", images.size());
    cv::imwrite(file.string(), images.emplace_back(drawClutter(size, random)));
    list.entries.push_back({file.string(), file});
  }
}

}  // namespace cascade::test
