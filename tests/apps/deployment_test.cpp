// The folder's detect.py and the C++ example restate trainer/refiner. These tests hold the three together.

#include "features/base/text.hpp"
#include "gpu/interface/train_cascade.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

/// `command` takes pictures, and prints CSV. It runs in the model's folder.
void checkGivesOurBoxes(const std::string& command) {
  cv::RNG random(4);
  const ScratchFolder folder;
  std::map<std::string, cv::Mat> pictures;
  for (const Size size : {Size{211, 157}, {96, 131}, {19, 15}, {7, 5}}) {
    cv::Mat& picture = pictures[fmt::format("{}.png", size.width)];
    cv::merge(std::vector{drawClutter(size, random), drawClutter(size, random), drawClutter(size, random)},
              picture);
    put(folder / fmt::format("{}.png", size.width), picture);
  }
  for (int variant = 0; variant < 5; ++variant) {
    WholeDetector detector =
        variant % 2 == 0 ? randomDetector(3, {"a", "ü", "c"}, random) : randomDetector(1, {"one"}, random);
    detector.mirrors = variant < 2;
    if (variant == 1) detector.search = {{1.2}, 128, 0.5, 0.7, 0};
    if (variant == 2) detector.search = {{1.2}, 3, 0.2, 0.3, 0.5};
    if (variant == 3) detector.search = {{1.1, {40, 32}}, 16, 0.7, 1, 0};
    if (variant == 4) detector.search = {{1.15}, 256, 0.7, 0.15, 0.5};
    modelWith(detector).save(folder.path(), true);
    const Detector ours(Model::load(folder.path()), {.device = "cpu"});
    std::multimap<std::string, double> unmatched;
    std::string files;
    for (const auto& [name, picture] : pictures) {
      files += " " + name;
      for (const Detection& found : ours.detect(picture)) {
        const cv::Rect box = found.box;
        unmatched.emplace(
            fmt::format("{} {} {} {} {} {}", name, box.x, box.y, box.width, box.height, found.label),
            found.score);
      }
    }
    const size_t count = unmatched.size();
    const ProcessResult result = runIn(folder.path(), command + files);
    CAPTURE(variant, count, result.errors);
    REQUIRE(result.exitCode == 0);
    size_t extra = 0;
    for (const TextLine& line : contentLines(result.output)) {
      if (line.number == 1) continue;
      const std::vector<std::string_view> row = splitWords(line.text, ",");
      REQUIRE(row.size() == 7);
      const auto [first, last] = unmatched.equal_range(
          fmt::format("{} {} {} {} {} {}", row[0], row[1], row[2], row[3], row[4], row[6]));
      const auto same = std::find_if(first, last, [&](const auto& box) {
        return std::abs(box.second - numberIn(row[5]).value_or(-1)) < 5e-4;
      });
      same == last ? static_cast<void>(++extra) : static_cast<void>(unmatched.erase(same));
    }
    // cv::dnn sums in another order, and now and then that rounds an edge to the next pixel.
    CHECK(count >= 5);
    CHECK(std::max(extra, unmatched.size()) <= (count + 50) / 100);
  }
}

TEST_CASE("The C++ example gives our boxes with OpenCV alone") {
  checkGivesOurBoxes((programPath("..") / "tests/example-detect").string() + " .");
}

TEST_CASE("A folder's detect.py gives our boxes") {
  const char* named = std::getenv("CASCADE_CV2_PYTHON");
  const std::string python = named == nullptr ? "/usr/bin/python3" : named;
  if (!std::filesystem::exists(python) ||
      ChildProcess({python, "-c", "import cv2"}, ".").wait().exitCode != 0)
    skipTest(python + " has no cv2. CASCADE_CV2_PYTHON may name another Python");
  checkGivesOurBoxes(python + " -W error detect.py");
}

}  // namespace
}  // namespace cascade::test
