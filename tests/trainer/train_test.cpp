#include "gpu/interface/train_cascade.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "features/base/files.hpp"
#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

TrainOptions optionsFor(const Workspace& workspace, const FeatureParams& features) {
  return {.folder = workspace / "out",
          .restart = true,
          .vec = workspace / "positives.vec",
          .bg = workspace / "bg.txt",
          .width = features.window.width,
          .height = features.window.height,
          .numPos = 200,
          .numNeg = 200,
          .numStages = 6,
          .featureType = features.type,
          .mode = features.mode,
          .threeBandWeight = features.threeBandWeight};
}

std::string trainHere(const TrainOptions& options, const EventSink& emit = {},
                      const std::stop_token& stop = {}) {
  const auto progress = [&](const Event& event) {
    if (emit && !std::holds_alternative<Message>(event)) emit(event);
  };
  train({}, options, {.device = "cpu", .stop = stop, .onEvent = progress});
  return readFile(options.folder / "cascade.xml");
}

}  // namespace

TEST_CASE("The model is the same for any thread count and instruction set", "[long]") {
  const Workspace workspace({9, 9});
  for (const FeatureParams& features : featureKinds({9, 9})) {
    const TrainOptions options = optionsFor(workspace, features);
    const std::string expected = trainHere(options);
    for (const int threads : {1, 3, 8}) {
      const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
      tbb::task_arena(threads).execute([&] { CHECK(trainHere(options) == expected); });
    }
    forEachInstructionSet([&] { CHECK(trainHere(options) == expected); });
  }
}

TEST_CASE("A run that is stopped at any event resumes to the same files", "[long]") {
  const Workspace workspace({9, 9}, 500, {{40, 30}, {25, 50}});
  for (const FeatureParams& features : featureKinds({9, 9})) {
    TrainOptions options = optionsFor(workspace, features);
    int eventCount = 0;
    trainHere(options, [&](const Event&) { ++eventCount; });
    const auto expected = workspace.files("out");
    REQUIRE(expected.contains("stage2.xml"));
    int interruptions = 0;
    for (int stopAt = 1; stopAt < eventCount; stopAt += 5) {
      std::stop_source stop;
      options.restart = true;
      try {
        trainHere(
            options,
            [&, seen = 0](const Event&) mutable {
              if (++seen == stopAt) stop.request_stop();
            },
            stop.get_token());
      } catch (const Interrupted&) {
        ++interruptions;
        const auto left = workspace.files("out");
        CHECK(!left.contains("cascade.xml"));
        CHECK(left.contains("cascade-partial.xml") == left.contains("stage0.xml"));
      }
      options.restart = false;
      trainHere(options);
      CAPTURE(features.type, stopAt);
      REQUIRE((workspace.files("out") == expected));
    }
    CHECK(interruptions > 3);
  }
}

TEST_CASE("Stock OpenCV loads both formats and finds faces with them", "[long]") {
  const Workspace workspace({16, 16});
  writeTrainingSet(workspace.path(), {{16, 16}, 900, std::vector(20, Size{320, 240})});
  cv::RNG random(9);
  const Scene scene = drawScene(random);
  const auto detect = [&](const std::string& data, const std::string& flags) {
    workspace.model(data, "-numPos 700 -numNeg 700 -numStages 10 " + flags);
    const std::vector<Rect> boxes = detectWithOpenCv(workspace / data / "cascade.xml", asView(scene.image));
    CAPTURE(flags);
    CHECK(countFound(scene.faces, boxes) + 2 >= scene.faces.size());
    CHECK(boxes.size() < 3 * scene.faces.size());
    return boxes.size();
  };
  detect("lbp", "-featureType LBP");
  const size_t newFormat = detect("haar", "-mode ALL -maxDepth 2");
  CHECK(detect("haar", "-baseFormatSave") == newFormat);
  CHECK_CONTAINS(readFile(workspace / "haar/cascade.xml"), "opencv-haar-classifier");
}

}  // namespace cascade::test
