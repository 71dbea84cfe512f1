#pragma once

#include <nlohmann/json.hpp>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/runs.hpp"
#include "trainer/interface/options.hpp"

namespace cascade::test {

/// A scratch folder for lists of labelled pictures, and a recipe that is cut down to take a few seconds.
struct LabelledScenes : Inputs {
  static constexpr const char* cutDown =
      "-numPos 800 -numNeg 800 --mine 6 -maxWeakCount 50 --stage-features 600 --stump-features 256 "
      "--stump-samples 800";

  /// The same for the library.
  static TrainOptions cutDownOptions(int stages) {
    return {.numPos = 800,
            .numNeg = 800,
            .numStages = stages,
            .maxWeakCount = 50,
            .mine = 6,
            .stageFeatures = 600,
            .stumpFeatures = 256,
            .stumpSamples = 800};
  }

  /// Twelve drawn faces in a picture of 320×240.
  static Scene faces(cv::RNG& random) {
    Scene scene = drawScene(random);
    scene.image = resized(scene.image, {320, 240});
    for (cv::Rect& face : scene.faces) face = {face.tl() / 2, face.size() / 2};
    return scene;
  }

  /// Writes the list, with that many pictures beside it.
  void write(const std::string& list, int count, const std::function<Scene(cv::RNG&)>& draw = faces) {
    std::string lines;
    for (int i = 0; i < count; ++i) {
      const Scene scene = draw(random);
      put(*this / fmt::format("{}-{}.pgm", list, i), scene.image);
      lines +=
          fmt::format("{}-{}.pgm {}", std::filesystem::path(list).filename().string(), i, scene.faces.size());
      for (const cv::Rect& box : scene.faces)
        lines += fmt::format(" {} {} {} {}", box.x, box.y, box.width, box.height);
      lines += "\n";
    }
    text(list, lines);
  }

  /// The cascade alone.
  ProcessResult train(const std::string& flags) const { return trainWhole(flags + " --no-refiner"); }

  /// `flags` should give few --refiner-steps.
  ProcessResult trainWhole(const std::string& flags) const {
    return runIn(path(), fmt::format("train-cascade --positives train.dat --device cpu {}",
                                     overriding(cutDown, flags)));
  }

  /// What validate-cascade says of one model.
  nlohmann::json figures(const std::string& flags) const {
    const ProcessResult result = runIn(path(), "validate-cascade --device cpu --json figures.json " + flags);
    CAPTURE(flags, result.errors);
    REQUIRE(result.exitCode == 0);
    return json("figures.json").at("models").at(0);
  }

  nlohmann::json json(const std::string& name) const { return nlohmann::json::parse(readFile(*this / name)); }

  cv::RNG random{5};
};

}  // namespace cascade::test
