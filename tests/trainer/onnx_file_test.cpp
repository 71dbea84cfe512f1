#include "trainer/model/onnx_file.hpp"

#include <opencv2/dnn.hpp>

#include "features/base/files.hpp"
#include "features/network/network_runner.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_detector.hpp"
#include "trainer/refiner/crop_pyramid.hpp"

namespace cascade::test {
namespace {

std::vector<Network> networksOfManyShapes(cv::RNG& random) {
  return {randomNetwork(8, 1, {}, 5, random),
          randomNetwork(16, 3, {{3, 1, 16}, {1, 1, 48}, {5, 3, 32}}, 7, random),
          randomNetwork(40, 1, {{4, 2, 16}, {3, 2, 32}, {3, 1, 32}, {7, 1, 64}}, 24, random)};
}

TEST_CASE("An ONNX file gives back its network, and cv::dnn computes from it what we do") {
  cv::RNG random(1);
  const ScratchFolder folder;
  for (const Network& network : networksOfManyShapes(random)) {
    put(folder / "a.onnx", onnxBytes(network));
    CHECK(readOnnx(folder / "a.onnx") == network);

    const auto engine = makeCpuNetworkEngine();
    NetworkRunner runner(*engine, network);
    PictureAtlas atlas(*engine);
    cv::dnn::Net peer = cv::dnn::readNetFromONNX((folder / "a.onnx").string());
    const int side = network.side;
    for (const int count : {13, 1}) {
      std::vector<CropPlan> plans;
      std::vector<cv::Mat> crops(count);
      for (cv::Mat& crop : crops) {
        cv::Mat pixels(side, side, CV_8UC(network.channels()));
        random.fill(pixels, cv::RNG::UNIFORM, random.uniform(0, 100), random.uniform(120, 256));
        const CropRegion all(cv::Rect2d(0, 0, side, side), 1, side, pixels.size());
        plans.push_back({all.sourceIn(atlas.place(pixels), side, false)});
        cv::Scalar mean, deviation;
        cv::meanStdDev(pixels.reshape(1), mean, deviation);
        const double gain = 1 / std::sqrt(deviation[0] * deviation[0] + varianceFloor);
        pixels.convertTo(crop, CV_32F, gain, -mean[0] * gain);
      }
      peer.setInput(cv::dnn::blobFromImages(crops));
      const cv::Mat expected = peer.forward();
      CAPTURE(side, count);
      CHECK(cv::norm(expected, cv::NORM_INF) > 0.5);
      CHECK(cv::norm(runner.run(plans), expected, cv::NORM_INF) < 1e-4);
    }
  }
}

TEST_CASE("A damaged or foreign ONNX file is refused, and so is a network that no engine runs") {
  cv::RNG random(2);
  const ScratchFolder folder;
  const auto errorOn = [&](const std::string& bytes) {
    writeFileAtomically(folder / "a.onnx", bytes, Durability::unsynced);
    return errorOf([&] { readOnnx(folder / "a.onnx"); });
  };
  Network network = randomNetwork(8, 1, {{2, 8, 16}}, 5, random);
  const std::string bytes = onnxBytes(network);
  for (size_t length = 0; length < bytes.size(); length += 7)
    CHECK_CONTAINS(errorOn(bytes.substr(0, length)), "a.onnx is not a refiner");
  // Only another weight, or another stride, gives another sound file.
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 1 << place % 8;
    const std::string error = errorOn(changed);
    CHECK((error.empty() ? onnxBytes(readOnnx(folder / "a.onnx")) == changed
                         : contains(error, "a.onnx is not a refiner")));
  }
  const auto with = [&](const std::string& old, const std::string& instead) {
    return errorOn(std::string(bytes).replace(bytes.find(old), old.size(), instead));
  };
  CHECK_CONTAINS(with("train-cascade", "other-trainer"), "another program wrote it");
  CHECK_CONTAINS(with("Relu", "Tanh"), "another program has changed it");
  CHECK_CONTAINS(errorOn("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");

  CHECK_CONTAINS(errorOn(onnxBytes(randomNetwork(12, 1, {}, 5, random))), "side is no multiple of 8");
  CHECK_CONTAINS(errorOn(onnxBytes(randomNetwork(136, 1, {}, 5, random))), "side is 136");
  CHECK_CONTAINS(errorOn(onnxBytes(randomNetwork(8, 2, {}, 5, random))), "neither grey nor in colour");
  CHECK_CONTAINS(errorOn(onnxBytes(randomNetwork(8, 1, {{3, 1, 20}}, 5, random))), "no multiple of 16");
  CHECK_CONTAINS(errorOn(onnxBytes(randomNetwork(128, 1, {{1, 1, 32}, {1, 128, 16}}, 5, random))),
                 "values for a crop");
  Network uncovered = randomNetwork(8, 1, {{3, 2, 16}}, 5, random);
  uncovered.side = 16;
  CHECK_CONTAINS(errorOn(onnxBytes(uncovered)), "do not fit its shape");
  network.layers[1].biases[2] = NAN;
  CHECK_CONTAINS(errorOn(onnxBytes(network)), "not a finite number");
}

}  // namespace
}  // namespace cascade::test
