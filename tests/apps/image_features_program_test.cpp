#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <regex>

#include "apps/image_features/operations.hpp"
#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

/// By NumPy's description of its format.
cv::Mat readNpy(const std::filesystem::path& file) {
  std::string bytes = readFile(file);
  REQUIRE(bytes.starts_with("\x93NUMPY\1"));
  const size_t start = 10 + static_cast<uint8_t>(bytes[8]) + 256 * static_cast<uint8_t>(bytes[9]);
  const std::string header = bytes.substr(10, start - 10);
  std::smatch fields;
  REQUIRE(std::regex_match(
      header, fields,
      std::regex(R"(\{'descr': '<(..)', 'fortran_order': False, 'shape': \((\d+), (\d+)(, (\d))?\)\} *\n)")));
  const int depth =
      std::map<std::string, int>{{"u1", CV_8U}, {"u2", CV_16U}, {"i2", CV_16S}, {"f4", CV_32F}}.at(fields[1]);
  const cv::Mat values(std::stoi(fields[2]), std::stoi(fields[3]),
                       CV_MAKETYPE(depth, fields[5].matched ? std::stoi(fields[5]) : 1), &bytes[start]);
  REQUIRE(bytes.size() == start + values.total() * values.elemSize());
  return values.clone();
}

struct FeaturePictures : ScratchFolder {
  FeaturePictures() {
    put(*this / "in/colour.png", colour);
    put(*this / "in/grey.png", grey);
  }

  void run(const std::string& words) const {
    const ProcessResult result = runIn(path(), "image-features " + words);
    CAPTURE(words, result.errors);
    REQUIRE(result.exitCode == 0);
  }

  void checkFails(const std::string& words, int exitCode, const std::string& message) const {
    const ProcessResult result = runIn(path(), "image-features " + words);
    CHECK(result.exitCode == exitCode);
    CHECK_CONTAINS(result.errors, message);
  }

  cv::RNG random{3};
  cv::Mat colour = clutterIn(3, {90, 140}, random);
  cv::Mat grey = clutterIn(1, {150, 130}, random);
};

}  // namespace

TEST_CASE("image-features hog writes OpenCV's descriptors") {
  const FeaturePictures pictures;
  pictures.run("hog in --output out");
  CHECK(cv::norm(readNpy(pictures / "out/colour.npy"), OpenCvHog(HogModel()).compute(pictures.colour),
                 cv::NORM_INF) <= 1e-6);
  CHECK(readNpy(pictures / "out/grey.npy").rows == 11);

  const HogModel model{{20, 30}, {10, 10}, {5, 5}, {5, 5}, 6, 2, 0.2, false, true};
  model.save(pictures / "hog.yml");
  const cv::Mat expected = OpenCvHog(model).compute(pictures.grey, {{}, {5, 5}, {{-5, 7}, {500, 0}}});
  for (const std::string geometry :
       {"--model hog.yml",
        "--window 20x30 --block 10 --block-stride 5 --cell 5 --bins 6 --sigma 2 --no-gamma --signed"}) {
    pictures.run("hog in/grey.png --output one.npy --padding 5 --at -5,7 --at 500,0 " + geometry);
    CHECK(cv::norm(readNpy(pictures / "one.npy"), expected, cv::NORM_INF) <= 1e-6);
  }
}

TEST_CASE("image-features surf writes each keypoint before its descriptor") {
  requireSurf();
  const FeaturePictures pictures;
  put(pictures / "mask.png", cv::Mat1w(cv::Mat((pictures.grey > 90) / 255)));
  pictures.run("surf in/grey.png --output one.npy --extended --threshold 50 --mask mask.png");
  const cv::Mat1f rows = readNpy(pictures / "one.npy");
  const SurfFeatures expected =
      Surf({.threshold = 50, .extended = true}).detect({pictures.grey}, {pictures.grey > 90}).front();
  REQUIRE(areIdentical(rows.colRange(7, 135), expected.descriptors));
  CHECK((cv::Point2f(rows(1, 0), rows(1, 1)) == expected.keypoints[1].pt &&
         rows(1, 3) == expected.keypoints[1].angle));
  pictures.run("surf in/grey.png --output none.npy --threshold 1e12");
  CHECK(readNpy(pictures / "none.npy").empty());
}

TEST_CASE("image-features filter writes OpenCV's pixels, and keeps depth and opacity") {
  FeaturePictures pictures;
  cv::Mat deep;
  clutterIn(4, {30, 20}, pictures.random).convertTo(deep, CV_16U, 250);
  put(pictures / "in/deep.png", deep);
  const cv::Mat1f sobel({3, 3}, {1, 0, -1, 2, 0, -2, 1, 0, -1});
  cv::Mat expected;
  pictures.run("filter in --kernel 1,0,-1;2,0,-2;1,0,-1 --delta 9 --border replicate --output out");
  cv::filter2D(deep, expected, -1, sobel, {-1, -1}, 9, cv::BORDER_REPLICATE);
  CHECK(areIdentical(cv::imread(pictures / "out/deep.png", cv::IMREAD_UNCHANGED), expected));
  pictures.run(
      "filter in/colour.png --kernel-x -1,0,1 --kernel-y 1,2,1 --convolve --depth 16s --output signed");
  cv::filter2D(pictures.colour, expected, CV_16S, sobel);
  CHECK(areIdentical(readNpy(pictures / "signed/colour.npy"), expected));
}

TEST_CASE("A kernel is read as users write it") {
  const ScratchFolder folder;
  const cv::Mat1d expected({2, 2}, {1, -0.25, 0, 2});
  put(folder / "kernel.csv", "\xEF\xBB\xBF# a remark\r\n1;-0.25;\r\n\r\n\"0\",\t2\r\n");
  put(folder / "typed.txt", "1 -0.25; 0 2\n");
  put(folder / "numpy.txt", "[[1, -0.25], [0, 2]]\n");
  for (const std::string& text :
       {(folder / "kernel.csv").string(), (folder / "typed.txt").string(), (folder / "numpy.txt").string(),
        std::string("[1 -1/4; 0 2]"), std::string("[[1, -0.25], [0, 2]]")})
    CHECK(areIdentical(parseKernel("--kernel", text), expected));
  put(folder / "german.csv", "1;2\n1;0,5\n");
  CHECK_CONTAINS(errorOf([&] { parseKernel("--kernel", folder / "german.csv"); }),
                 "german.csv, line 2: 0,5 could be one number or two");
  put(folder / "column.csv", "0,25\n0,5\n0,25\n");
  CHECK_CONTAINS(errorOf([&] { parseKernel("--kernel", folder / "column.csv"); }), "line 1: 0,25 could be");
  CHECK_CONTAINS(errorOf([] { parseKernel("--kernel", "1,,3"); }), "a cell is empty");
  CHECK_CONTAINS(errorOf([] { parseKernel("--kernel", "2 0 (2)"); }), "\"(2)\" is not a number");
  CHECK(areIdentical(parseKernel("--kernel", "1,2, 3"), cv::Mat1d({1, 3}, {1, 2, 3})));
  CHECK_CONTAINS(errorOf([] { parseKernel("--kernel", "1 2; 3"); }), "has 1 numbers, and the first has 2");
  CHECK_CONTAINS(errorOf([] { parseKernel("--kernel", "1/0"); }), "\"1/0\" is not a number");
}

TEST_CASE("image-features names what it cannot do, and does the rest") {
  const FeaturePictures pictures;
  pictures.checkFails("sift in --output out", 2, "hog, surf or filter");
  pictures.checkFails("hog in --output all.npy", 2, "name a folder");
  pictures.checkFails("hog in/grey.png --output rows.png", 2, "use .npy");
  pictures.checkFails("hog in --cell 7 --output out", 2, "7x7 cells");
  pictures.checkFails("filter in --output out", 2, "--kernel");
  pictures.checkFails("filter in/grey.png --kernel 2 --output in/grey.png", 2, "would be overwritten");
  pictures.checkFails("filter in --kernel 2 --output in", 2, "holds the input");
  pictures.checkFails("filter in/grey.png --kernel 2 --depth 32F --output out.jpg", 1,
                      "CV_32FC1 is not saved as .jpg");
  pictures.checkFails("filter in --kernel 1 --format pgm --output grey", 1,
                      "colour.png: CV_8UC3 is not saved");
  CHECK(isFile(pictures / "grey/grey.pgm"));
  for (const std::string name : {"out.pbm", "out.csv", "out.exr"})
    pictures.checkFails("filter in/grey.png --kernel 1 --output " + name, 2, "cannot be saved as");
  pictures.checkFails("hog in --stride 0x8 --output out", 2, "stride is 0x8");
  pictures.checkFails("hog in --padding 500 --stride 1 --output out", 1, "past the limit of 4 GiB");
  pictures.checkFails("hog in --window 4096 --block 4096 --output out", 2, "past the limit");
  put(pictures / "in/broken.png", "no picture");
  pictures.checkFails("hog in --window 96x96 --output out", 1,
                      "colour.png: it is 90x140, smaller than the window");
  CHECK(readNpy(pictures / "out/grey.npy").rows == 35);
}

TEST_CASE("No result replaces an input by way of a link or of a folder that is new") {
  const FeaturePictures pictures;
  const std::string before = readFile(pictures / "in/grey.png");
  std::filesystem::create_directory(pictures / "links");
  std::filesystem::create_symlink("../in/grey.png", pictures / "links/grey.png");
  for (const std::string words : {"links --output links", "in --output links", "in --output new/../in"})
    pictures.checkFails("filter --kernel 2 " + words, 2, "holds the input");
  pictures.checkFails("filter --kernel 2 in/grey.png --output newer/../in/grey.png", 2,
                      "would be overwritten");
  CHECK(runIn(pictures.path(), "detect-objects --model hog:people links --draw links").exitCode == 2);
  CHECK(readFile(pictures / "in/grey.png") == before);
}

TEST_CASE("detect-objects takes HOG models, with their defaults") {
  const FeaturePictures pictures;
  HogModel daimler = daimlerPeopleDetector();
  OpenCvHog(daimler).save(pictures / "saved.yml");
  daimler.levels = 3;
  const HogSearch tuned{-2, {4, 4}, {8, 8}, 1.2, 0};
  const std::string tuning =
      " --hit-threshold -2 --stride 4 --padding 8 --scale-factor 1.2 --min-neighbors 0 --levels 3";
  for (const auto& [words, model, search] :
       {std::tuple<std::string, HogModel, HogSearch>("hog:people --hit-threshold -9", peopleDetector(), {-9}),
        {"hog:daimler" + tuning, daimler, tuned},
        {"saved.yml" + tuning, daimler, tuned}}) {
    const auto listed = nlohmann::json::parse(
        runIn(pictures.path(), "detect-objects in/colour.png --format json --model " + words).output);
    std::vector<HogDetection> ours;
    for (const auto& box : listed[0]["detections"])
      ours.push_back({{box["x"], box["y"], box["width"], box["height"]}, box["score"], 0});
    CHECK((!ours.empty() && std::ranges::is_sorted(ours, std::greater(), &HogDetection::score)));
    CHECK(std::ranges::is_permutation(ours, OpenCvHog(model).detect(pictures.colour, search), {},
                                      &HogDetection::box, &HogDetection::box));
  }
  CHECK_CONTAINS(runIn(pictures.path(), "detect-objects in --model hog:cats").errors,
                 "hog:people and hog:daimler");
}

}  // namespace cascade::test
