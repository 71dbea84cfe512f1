#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

/// A model in `model/` that finds drawn faces, and scenes of them in `scenes/`, which `truth.dat` describes.
struct Scenes : Workspace {
  static constexpr const char* flags = "-featureType LBP -numStages 9 -numPos 450 -numNeg 600";

  Scenes() : Workspace({12, 12}, 500, std::vector(24, Size{240, 180})) {
    model("model", flags);
    cv::RNG random(5);
    for (int i = 0; i < 4; ++i) {
      const Scene scene = drawScene(random);
      put(*this / fmt::format("scenes/{}.png", i), images.emplace_back(resized(scene.image, {320, 240})));
      truth += fmt::format("scenes/{}.png {}", i, scene.faces.size());
      for (const cv::Rect& face : scene.faces)
        truth += fmt::format(" {} {} {} {}", face.x / 2, face.y / 2, face.width / 2, face.height / 2);
      truth += "\n";
    }
    put(*this / "truth.dat", truth);
  }

  ProcessResult run(const std::string& command) const { return runIn(path(), command + " --device cpu"); }

  /// The JSON of validate-cascade, which must succeed.
  nlohmann::json figures(const std::string& words) const {
    const ProcessResult result = run("validate-cascade --json out/figures.json " + words);
    CAPTURE(words, result.errors);
    REQUIRE(result.exitCode == 0);
    return nlohmann::json::parse(readFile(*this / "out/figures.json"));
  }

  std::vector<cv::Mat> images;
  std::string truth;
};

}  // namespace cascade::test
