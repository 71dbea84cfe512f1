#include "tests/support/detector_checks.hpp"

#include <future>
#include <opencv2/imgcodecs.hpp>

#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/validation/depth_map.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::array<int, 5>> boxesAndCounts(const std::vector<WindowGroup>& detections) {
  std::vector<std::array<int, 5>> rows;
  rows.reserve(detections.size());
  for (const auto& [box, windows, margin, ownScore, label] : detections)
    rows.push_back({box.x, box.y, box.width, box.height, windows});
  std::ranges::sort(rows);
  return rows;
}

void requireSameBoxes(const std::vector<WindowGroup>& ours, const std::vector<WindowGroup>& theirs) {
  REQUIRE(ours.size() == theirs.size());
  REQUIRE((boxesAndCounts(ours) == boxesAndCounts(theirs)));
}

/// A model's file, with both detectors.
struct Rivals {
  Rivals(const CascadeEngines& engines, const fs::path& file)
      : model(readRunnableModel(file)), ours(engines.makeDetector(model)), theirs(file) {}

  /// Returns the number of windows.
  size_t compare(const cv::Mat& image, const PyramidOptions& options) {
    CAPTURE(image.cols, image.rows, options.scaleFactor);
    const cv::Mat grey = asGrey(image);
    const auto detect = [&](int minNeighbours) {
      return detectObjects(*ours, asView(grey), model.view().window, options, minNeighbours);
    };
    const std::vector<WindowGroup> windows = detect(0);
    requireSameBoxes(windows, theirs.detect(image, 0, options));
    // OpenCV's grouping takes the square of this number.
    if (windows.size() > 3000) return windows.size();
    for (const int minNeighbours : {1, 3})
      requireSameBoxes(detect(minNeighbours), theirs.detect(image, minNeighbours, options));
    return windows.size();
  }

  FlatCascade model;
  std::unique_ptr<WindowDetector> ours;
  OpenCvDetector theirs;
};

FinishedModel randomModel(const FeatureParams& kind, int round, cv::RNG& random) {
  const FeaturePool pool(kind);
  Cascade cascade{{kind, {}}, {}};
  for (int i = 0, count = 1 + round * 5 % 9; i < count; ++i) {
    Stage& stage = cascade.stages.emplace_back(randomStage(pool, 1 + round % 3, random));
    if (round % 4 == 1) {
      // Values that equal their thresholds.
      for (Tree& tree : stage.trees) tree.nodes[0].split.threshold = 0;
    } else if (round % 4 == 2) {
      // Huge leaves that cancel, so that fixed point decides nothing.
      for (const double huge : {1e9, -1e9}) {
        Tree tree = stage.trees[0];
        std::ranges::fill(tree.leaves, huge);
        stage.trees.insert(stage.trees.begin(), tree);
      }
    }
  }
  return finishedModel(cascade);
}

cv::Mat randomImage(Size window, cv::RNG& random) {
  const Size size{window.width + random.uniform(0, 170), window.height + random.uniform(0, 110)};
  cv::Mat image = drawClutter(size, random);
  image(cv::Rect(0, 0, size.width / 2, size.height / 3)) = 77;
  image(cv::Rect(size.width / 2, 0, size.width / 4, size.height / 2)) &= 0xc0;
  return image;
}

PyramidOptions randomPyramid(Size window, cv::RNG& random) {
  const auto bound = [&] {
    return random.uniform(0, 3) == 0
               ? Size{window.width + random.uniform(0, 30), window.height + random.uniform(0, 30)}
               : Size();
  };
  return {std::array{1.1, 1.03, 1.25, 2.0}[random.uniform(0, 4)], bound(), bound()};
}

void checkDepths(Rivals& rivals, const FinishedModel& model, const cv::Mat& image, const fs::path& scratch) {
  const DetectionPlan plan = detectionPlan(asView(image).size, model.params.features.window, {});
  WindowResults results = rivals.ours->detect(asView(image), plan, Detail::depths);
  const DepthMap depths(plan, results.depths, static_cast<int>(model.stages.size()));
  for (const size_t length : {size_t{1}, (model.stages.size() + 1) / 2, model.stages.size()}) {
    put(scratch, cascadeXml(firstStages(model, length)));
    const std::vector<WindowGroup> expected = OpenCvDetector(scratch).detect(image, 0);
    requireSameBoxes(groupWindows(depths.windowsPassing(static_cast<int>(length)), 0, asView(image).size),
                     expected);
    REQUIRE(depths.survivorCounts()[length] == expected.size());
  }
  WindowResults onCpu =
      makeCpuEngines().makeDetector(rivals.model)->detect(asView(image), plan, Detail::depths);
  std::ranges::sort(results.hits);
  std::ranges::sort(onCpu.hits);
  REQUIRE((results.hits == onCpu.hits && results.depths == onCpu.depths));
}

}  // namespace

std::vector<fs::path> shippedCascades() {
  const char* given = std::getenv("CASCADE_OPENCV_DATA");
  const fs::path top = given != nullptr ? given : "/usr/share/opencv4";
  if (!fs::exists(top / "haarcascades")) skipTest("Debian's opencv-data is not installed");
  std::vector<fs::path> files;
  for (const char* kind : {"haarcascades", "lbpcascades"}) {
    for (const fs::path& file : fs::directory_iterator(top / kind)) files.push_back(fs::absolute(file));
  }
  std::ranges::sort(files);
  return files;
}

fs::path shippedCascade(const std::string& stem) {
  const std::vector<fs::path> files = shippedCascades();
  const auto found =
      std::ranges::find(files, stem, [](const fs::path& file) { return file.stem().string(); });
  REQUIRE(found != files.end());
  return *found;
}

void checkDetectorOnRandomModels(const CascadeEngines& engines, int rounds) {
  const ScratchFolder folder;
  cv::RNG random(4);
  size_t windowCount = 0;
  for (int round = 0; round < rounds; ++round) {
    const Size window{random.uniform(6, 26), random.uniform(6, 26)};
    std::vector<FeatureParams> kinds = featureKinds(window);
    // Too large for a GPU's shared memory.
    if (round == 1) kinds.push_back({FeatureType::lbp, {250, 230}});
    if (round == 2) kinds.push_back({FeatureType::haar, {150, 140}, HaarMode::all});
    for (const FeatureParams& kind : kinds) {
      CAPTURE(round, kind.type, kind.mode, kind.window.width, kind.window.height);
      const FinishedModel model = randomModel(kind, round, random);
      put(folder / "model.xml", cascadeXml(model));
      Rivals rivals(engines, folder / "model.xml");
      for (int i = 0; i < 3; ++i)
        windowCount += rivals.compare(randomImage(kind.window, random), randomPyramid(kind.window, random));
      rivals.compare(noise(kind.window, random), {});
      REQUIRE(rivals.compare(noise({kind.window.width - 1, 300}, random), {}) == 0);
      checkDepths(rivals, model, round == 0 ? noise({333, 257}, random) : randomImage(kind.window, random),
                  folder / "first.xml");
    }
  }
  CHECK(windowCount > 1000);
}

std::vector<cv::Mat> drawnImages() {
  cv::RNG random(1);
  const cv::Mat scene = drawScene(random).image;
  cv::Mat colour;
  cv::merge(std::vector{drawClutter({161, 123}, random), resized(scene, {161, 123}),
                        drawClutter({161, 123}, random)},
            colour);
  return {resized(scene, {257, 193}), colour, noise({11, 90}, random)};
}

std::vector<cv::Mat> photographs() {
  const fs::path faces = dataFolder() / "faces";
  return {cv::imread((faces / "test/addams-family.jpg").string(), cv::IMREAD_GRAYSCALE),
          cv::imread((faces / "test/aeon1a.jpg").string())};
}

void checkDetectorOnShippedModels(const CascadeEngines& engines, const std::vector<cv::Mat>& images) {
  const ScratchFolder folder;
  for (const fs::path& file : shippedCascades()) {
    CAPTURE(file);
    // A whole cascade may find nothing here, which would show little.
    put(folder / "first.xml", cascadeXml(firstStages(readModel(file), 5)));
    size_t windowCount = 0;
    for (const fs::path& model : {file, folder / "first.xml"}) {
      Rivals rivals(engines, model);
      for (const cv::Mat& image : images) windowCount += rivals.compare(image, {});
    }
    CHECK(windowCount > 0);
  }
}

void checkDetectorOnThreads(const CascadeEngines& engines) {
  cv::RNG random(6);
  const Size window{14, 12};
  std::vector<FlatCascade> models;
  std::vector<std::unique_ptr<WindowDetector>> shared;
  for (const FeatureParams& kind : featureKinds(window))
    shared.push_back(engines.makeDetector(models.emplace_back(randomModel(kind, 3, random))));
  std::vector<cv::Mat> images(8);
  std::ranges::generate(images, [&] { return randomImage(window, random); });
  const auto detectAll = [&](WindowDetector& detector, size_t first) {
    std::vector<std::vector<std::array<int, 5>>> results(images.size());
    for (size_t i = first; i < first + images.size(); ++i)
      results[i % images.size()] =
          boxesAndCounts(detectObjects(detector, asView(images[i % images.size()]), window, {}, 0));
    return results;
  };
  std::vector<std::future<std::vector<std::vector<std::array<int, 5>>>>> threads;
  threads.reserve(18);
  for (size_t i = 0; i < 18; ++i) {
    threads.push_back(std::async(std::launch::async, [&, i] {
      return i < 15 ? detectAll(*shared[i % 3], i) : detectAll(*engines.makeDetector(models[i % 3]), i);
    }));
  }
  for (const auto& thread : threads) thread.wait();
  for (size_t i = 0; i < threads.size(); ++i) CHECK((threads[i].get() == detectAll(*shared[i % 3], 0)));
}

}  // namespace cascade::test
