#include "features/base/files.hpp"
#include "features/hog/hog_file.hpp"
#include "features/hog/hog_plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"

namespace cascade::test {

TEST_CASE("HOG descriptors equal OpenCV's for any geometry, padding, locations and view") {
  checkHogDescriptors(Device("cpu"), 200);
  forEachInstructionSet([] { checkHogDescriptors(Device("cpu"), 10); });
}

TEST_CASE("HOG detection gives OpenCV's boxes and scores, in its order", "[long]") {
  checkHogDetection(Device("cpu"), 60);
  forEachInstructionSet([] { checkHogDetection(Device("cpu"), 4); });
}

TEST_CASE("HOG finds OpenCV's people in a street", "[data]") { checkHogOnStreet(Device("cpu")); }

TEST_CASE("A filter's results feed HOG, and their memory is reused") { checkChainOnDevice(Device("cpu")); }

TEST_CASE("HOG equals OpenCV's across the CPU's tiles") {
  cv::RNG random(6);
  const cv::Mat image = clutterIn(3, {571, 300}, random);
  for (const cv::Size stride : {cv::Size(4, 6), cv::Size(20, 15)}) {
    const HogModel model{
        .window = cv::Size(12, 9) + stride, .block = {12, 9}, .blockStride = stride, .cell = {6, 3}};
    const HogWindows windows{.stride = stride, .padding = {}};
    CHECK(cv::norm(Hog(model).compute({image}, windows)[0], OpenCvHog(model).compute(image, windows),
                   cv::NORM_INF) <= 1e-6);
  }
}

TEST_CASE("The GPU's block arithmetic gives the CPU's bits, when run on the CPU") {
  cv::RNG random(7);
  const cv::Mat1b image = clutterIn(1, {16, 16}, random);
  for (const int bins : {1, 9}) {
    HogModel model{.window = image.size(), .bins = bins};
    model.weights.resize(model.descriptorSize() + 1);
    random.fill(model.weights, cv::RNG::NORMAL, 0, 1);
    const HogPlan plan(model);
    const auto at = [&](int x, int y) { return plan.rules.valueOf(image(mirrored(y, 16), mirrored(x, 16))); };
    cv::Mat1f block = cv::Mat1f::zeros(1, plan.rules.blockValues);
    for (int cell = 0; cell < 4; ++cell) {
      for (int i = plan.tapStarts[cell]; i < plan.tapStarts[cell + 1]; ++i) {
        const auto [x, y, weight] = plan.taps[i];
        const Gradient gradient{at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)};
        plan.rules.addVote(plan.rules.voteOf(gradient, false), weight, &block(cell * bins), 1);
      }
    }
    plan.rules.normalise(block[0], 1);
    CHECK(areIdentical(block, Hog(model).compute({image})[0]));
    HogBatch batch;
    plan.addWindows(image, {}, batch);
    CHECK(plan.scorer(model.weights.data()).scoreOf(batch.fields[0], 0, block[0], 1, 1) ==
          Hog(model).detect({image}, {.hitThreshold = -100, .groupThreshold = 0})[0][0].score);
  }
}

TEST_CASE("The GPU's colour resize equals OpenCV's, when run on the CPU") {
  cv::RNG random(3);
  const cv::Mat image = clutterIn(3, {60, 40}, random)(cv::Rect(2, 1, 49, 33));
  for (const Size size : {Size{256, 7}, {47, 31}, {1, 1}}) {
    cv::Mat3b ours(size.height, size.width);
    ours.forEach([&](cv::Vec3b& pixel, const int* at) {
      const ResizeTap x = resizeTap(at[1], resizeStep(image.cols, size.width), image.cols);
      const ResizeTap y = resizeTap(at[0], resizeStep(image.rows, size.height), image.rows);
      for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = resizedPixel(asRaster(image), x, y, channel, image.channels());
    });
    CHECK(areIdentical(ours, resized(image, size)));
  }
}

TEST_CASE("HOG keeps to the sizes asked for, and finds nothing in too small an image") {
  cv::RNG random(4);
  Hog hog({.window = {16, 16}, .weights = std::vector<float>(36, 1)});
  const cv::Mat image = clutterIn(1, {80, 80}, random);
  const auto all = hog.detect({image}, {.scale = 1.2, .groupThreshold = 0}).front();
  const auto some =
      hog.detect({image}, {.scale = 1.2, .groupThreshold = 0, .minSize = {19, 19}, .maxSize = {23, 23}})
          .front();
  CHECK((!some.empty() && std::ranges::all_of(some, [&](const HogDetection& found) {
    return found.box.width >= 18 && found.box.width <= 23 && std::ranges::count(all, found) == 1;
  })));
  const cv::Mat small = image.rowRange(0, 15).clone();
  CHECK(hog.detect({small}).front().empty());
  CHECK(hog.compute({small}).front().size() == cv::Size(36, 0));
  CHECK(hog.compute({small}, {.padding = {0, 1}}).front().rows > 0);
}

TEST_CASE("HOG refuses what OpenCV could not run, and calls out of order") {
  CHECK_CONTAINS(errorOf([] { Hog({.cell = {5, 8}}); }), "no whole number of 5x8 cells");
  CHECK_CONTAINS(errorOf([] { Hog({.window = {60, 128}}); }), "do not fill a window of 60x128");
  CHECK_CONTAINS(errorOf([] { Hog({.blockStride = {0, 8}}); }), "block stride is 0x8");
  CHECK_CONTAINS(errorOf([] { Hog({.weights = {1, 2}}); }), "takes 3780 or one more");
  const cv::Mat image = cv::Mat1b::zeros(128, 64);
  CHECK_CONTAINS(errorOf([&] { Hog().detect({image}); }), "no SVM weights");
  CHECK_CONTAINS(errorOf([&] { Hog().compute({image, cv::Mat1f(image)}); }), "image 1 is neither");
  CHECK_CONTAINS(errorOf([&] { Hog().compute({cv::Mat()}); }), "image 0 is empty");
  CHECK_CONTAINS(errorOf([&] { Hog().compute({image}, {.stride = {0, 4}}); }), "window stride is 0x4");
  Hog hog(peopleDetector());
  CHECK_CONTAINS(errorOf([&] { hog.finish(); }), "needs a detectAsync");
  hog.detectAsync({image, image});
  CHECK_CONTAINS(errorOf([&] { hog.compute({image}); }), "finish must follow");
  CHECK(hog.finish().size() == 2);
  CHECK_CONTAINS(errorOf([] { Device("gpu"); }), "not \"gpu\"");
}

TEST_CASE("HOG files pass between us and OpenCV, also as an editor saves them") {
  const ScratchFolder folder;
  cv::RNG random(5);
  HogModel model{{24, 20}, {8, 12}, {4, 4}, {4, 6}, 7, 2.5, 0.2, false, true, 5};
  model.weights.resize(model.descriptorSize() + 1);
  random.fill(model.weights, cv::RNG::NORMAL, 0, 1);
  const cv::Mat image = clutterIn(1, {90, 70}, random);
  cv::setNumThreads(1);
  const HogSearch search{.hitThreshold = -100, .groupThreshold = 0};
  const std::vector<HogDetection> expected = OpenCvHog(model).detect(image, search);
  for (const std::string name : {"hog.xml", "hog.yml"}) {
    model.save(folder / name);
    CHECK(OpenCvHog(folder / name).detect(image, search) == expected);
    OpenCvHog(model).save(folder / name);
    std::string edited = "\xEF\xBB\xBF";
    for (const char letter : readFile(folder / name))
      edited += letter == '\n' ? "\r\n" : std::string(1, letter);
    put(folder / "what?", edited);
    for (const std::string& file : {name, std::string("what?")}) {
      CHECK(isHogFile(folder / file));
      CHECK(Hog(HogModel::load(folder / file)).detect({image}, search) == Hog(model).detect({image}, search));
    }
    put(folder / "cut", edited.substr(0, edited.size() / 2));
    CHECK_CONTAINS(errorOf([&] { HogModel::load(folder / "cut"); }), "cut");
  }
  HogModel().save(folder / "bare.xml");
  CHECK_CONTAINS(errorOf([&] { readHogDetector(folder / "bare.xml"); }), "has no SVMDetector");
}

}  // namespace cascade::test
