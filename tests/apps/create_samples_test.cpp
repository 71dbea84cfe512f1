#include <opencv2/imgcodecs.hpp>
#include <regex>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/windows/vec_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

const std::string unturned = " -maxxangle 0 -maxyangle 0 -maxzangle 0 -maxidev 0";

ProcessResult create(const fs::path& folder, const std::string& flags) {
  ProcessResult result = runIn(folder, "create-samples " + flags);
  CAPTURE(flags, result.errors);
  REQUIRE(result.exitCode == 0);
  return result;
}

std::multiset<std::string> samplesIn(const fs::path& vec) {
  const WindowSet rows = readVecRows(vec);
  std::multiset<std::string> samples;
  for (size_t i = 0; i < rows.size(); ++i) samples.emplace(rows[i], rows[i] + rows.window().area());
  return samples;
}

}  // namespace

TEST_CASE("create-samples writes opencv_createsamples's files and lines in each mode", "[peer]") {
  const std::string peer = peerProgram("opencv_createsamples").string();
  const Workspace workspace;
  cv::RNG random(1);
  put(workspace / "wide.png", drawClutter({101, 48}, random));
  put(workspace / "small.png", drawClutter({15, 18}, random));
  put(workspace / "info", "bg/0.png 3 1 2 90 70 5 5 24 24 8 8 10 40\nbg/1.png 0\nbg/2.png 1 0 0 48 48\n");
  for (const std::string& flags : std::vector<std::string>{
           "-info info -vec out/a.vec -num 4", "-info info -vec out/a.vec -num 2 -w 17 -h 30",
           "-img wide.png -vec out/a.vec",
           "-img small.png -vec out/a.vec -num 200 -w 30 -h 20 -bgcolor 255 -bgthresh 8 -randinv -rngseed 0",
           "-img wide.png -vec out/a.vec -num 99 -inv -maxzangle 3.1 -maxyangle -.5 -maxidev 100 -rngseed -7",
           "-img wide.png -vec out/a.vec -num 20" + unturned,
           "-img small.png -vec out/a.vec -bg bg.txt -num 900 -randinv",
           "-img wide.png -info out/info.lst -bg bg.txt -w 20 -h 10",
           "-img small.png -info out/info.lst -bg bg.txt -num 3 -maxscale 2 -randinv"}) {
    CAPTURE(flags);
    const ProcessResult theirs = runIn(workspace.path(), fmt::format("{} {}", peer, flags));
    const auto expected = workspace.files("out");
    fs::remove_all(workspace / "out");
    CHECK(create(workspace.path(), flags).output ==
          std::regex_replace(theirs.output, std::regex("\r +[0-9]+%|\r +\r"), ""));
    CHECK((workspace.files("out") == expected));
    fs::remove_all(workspace / "out");
  }
  runIn(workspace.path(), peer + " -info info -vec peer.vec");
  create(workspace.path(), "-info info -vec ours.vec");
  CHECK(readFile(workspace / "ours.vec") ==
        readFile(workspace / "peer.vec").replace(0, 2, std::string{4, 0}));
}

TEST_CASE("create-samples keeps running on the stray words of popular scripts") {
  Inputs inputs;
  inputs.picture("a.png");
  create(inputs.path(), "-img a.png -vec clean.vec");
  for (const auto& [flags, warning] : {std::pair("maxzangle 0.5", "the nearest real flag is -maxzangle"),
                                       {"-pngoutput info", "\"-pngoutput info\""},
                                       {"-num 1000 a.png", "\"a.png\""},
                                       {"-num a.png", "\"-num a.png\""}}) {
    CHECK_CONTAINS(create(inputs.path(), fmt::format("-vec stray.vec -img a.png {}", flags)).errors, warning);
    CHECK((readFile(inputs / "stray.vec") == readFile(inputs / "clean.vec")));
  }
  CHECK_CONTAINS(create(inputs.path(), "-img a.png -vec a.vec -maxxangle -1.1").errors,
                 "-maxxangle -1.1 is negative");
  CHECK_CONTAINS(create(inputs.path(), "-img a.png -vec a.vec -num 0").errors, "-num is 0");
  CHECK(readFile(inputs / "a.vec").size() == 12);
}

TEST_CASE("Several objects take turns, and a PNG's transparency is its mask") {
  Inputs inputs;
  put(inputs / "objects/grey.png", cv::Mat(24, 24, CV_8UC1, cv::Scalar(200)));
  cv::Mat halfClear(24, 24, CV_8UC4, cv::Scalar(10, 10, 10, 255));
  halfClear.colRange(0, 12) = cv::Scalar(255, 255, 255, 0);
  put(inputs / "objects/half.png", halfClear);
  for (const char* objects :
       {"objects", "objects/grey.png objects/half.png", "objects/grey.png -img objects/half.png"}) {
    create(inputs.path(), fmt::format("-img {} -vec a.vec -num 4 -bgcolor 50{}", objects, unturned));
    const WindowSet samples = readVec(inputs / "a.vec", {24, 24});
    REQUIRE(samples.size() == 4);
    CHECK(samples[2][12 * 24 + 12] == 200);
    const uint8_t* row = samples[3] + 12 * 24;
    CHECK(row[5] == 50);
    CHECK(row[18] == 10);
    CHECK(*std::max_element(row, row + 24) == 50);
  }
}

TEST_CASE("Pasted objects keep to the size range, inside pictures of any size") {
  Inputs inputs;
  inputs.picture("a.png");
  for (int i = 0; i < 30; ++i)
    inputs.picture(fmt::format("bg/{}.png", i), i % 3 == 0 ? Size{42, 42} : Size{20 + 9 * i, 150});
  create(inputs.path(), "-img a.png -bg bg -info out/info --object-size 40:60 -show");
  const ImageSet set = inputs.read("out/info");
  REQUIRE(set.entries.size() == 30);
  std::set<double> widths;
  for (const ImageEntry& entry : set.entries) widths.insert(entry.objects.at(0).box.width);
  CHECK(*widths.begin() >= 40);
  CHECK(*widths.rbegin() <= 60);
  CHECK(widths.size() > 5);
  CHECK(inputs.crops("out/info").findings.empty());
  CHECK(fs::exists(inputs / "out/info.png"));
}

TEST_CASE("Merging shuffles every sample in, and unpacking and viewing show them") {
  Inputs inputs;
  cv::RNG random(1);
  fs::create_directory(inputs / "parts");
  WindowSet all = drawFaceSamples({30, 12}, 20, random);
  writeVec({inputs / "parts/a.vec", outputs::samples}, all);
  const WindowSet more = drawFaceSamples({30, 12}, 9, random);
  writeVec({inputs / "parts/b.vec", outputs::samples}, more);
  all.append(more);
  writeVec({inputs / "joined.vec", outputs::samples}, all);
  writeVec({inputs / "parts/none.vec", outputs::samples}, WindowSet({24, 24}));
  inputs.text("parts/zero.vec", "");
  for (int again = 0; again < 2; ++again) {
    CHECK_CONTAINS(create(inputs.path(), "--merge parts -vec parts/all.vec").errors, "skipping 2 empty");
    CHECK((samplesIn(inputs / "parts/all.vec") == samplesIn(inputs / "joined.vec")));
    CHECK((readFile(inputs / "parts/all.vec") != readFile(inputs / "joined.vec")));
  }

  create(inputs.path(), "--unpack crops -vec joined.vec");
  CHECK(cv::norm(cv::imread((inputs / "crops/0029.png").string(), cv::IMREAD_UNCHANGED),
                 asMat({all[28], {30, 12}})) == 0);
  CHECK_CONTAINS(runIn(inputs.path(), "create-samples --unpack crops -vec joined.vec").errors,
                 "is there already");

  create(inputs.path(), "-vec joined.vec -w 30 -h 12 -show 1");
  const cv::Mat sheet = cv::imread((inputs / "joined.vec.png").string(), cv::IMREAD_GRAYSCALE);
  CHECK(cv::norm(sheet(cv::Rect(33, 1, 30, 12)), asMat({all[1], {30, 12}})) == 0);
}

TEST_CASE("When create-samples fails it says why, and leaves no output") {
  Inputs inputs;
  cv::RNG random(1);
  inputs.picture("a.png");
  inputs.text("huge.pgm", "P5 70000 10 255\n");
  std::string list;
  for (int i = 0; i < 200; ++i) list += i % 20 == 19 ? "huge.pgm\n" : "a.png\n";
  inputs.text("bg", list);
  inputs.text("text.png", "text");
  inputs.text("info", "a.png 2 0 0 9 9");
  writeVec({inputs / "a.vec", outputs::samples}, drawFaceSamples({8, 8}, 2, random));
  writeVec({inputs / "b.vec", outputs::samples}, drawFaceSamples({9, 9}, 2, random));
  for (const auto& [flags, message] :
       {std::pair("-img text.png -vec out/a.vec", "text.png (damaged"),
        {"-img a.png -bg missing -vec out/a.vec", "cannot read missing"},
        {"-info info -vec out/a.vec", "info, line 1"},
        {"--merge a.vec b.vec -vec out/a.vec", "b.vec holds samples of 81 pixels, but a.vec of 64"},
        {"-img a.png -vec out/a.vec -num 2000000000", "too many"},
        {"-img a.png -bg bg -info out/info ", "the limits are"},
        {"--merge a.vec gone.vec a.vec -vec out/a.vec", "cannot read gone.vec"},
        {"-img a.png -vec a.png", "a.png is an input"},
        {"-img a.png -bg bg -info bg", "bg is an input"},
        {"-img a.png", "nothing to do"}}) {
    const ProcessResult result = runIn(inputs.path(), fmt::format("create-samples {}", flags));
    CAPTURE(flags);
    CHECK((result.exitCode == 1 || result.exitCode == 2));
    CHECK_CONTAINS(result.errors, message);
    CHECK((!fs::exists(inputs / "out") || fs::is_empty(inputs / "out")));
  }
}

}  // namespace cascade::test
