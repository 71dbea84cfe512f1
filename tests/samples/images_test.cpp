#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/area_resize.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/image_header.hpp"
#include "samples/windows/vec_file.hpp"
#include "samples/windows/window_choice.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST_CASE("Resizing by area gives the pixels that OpenCV gives on x86") {
  cv::RNG random(1);
#ifdef __x86_64__
  const int tolerance = 0;
#else
  const int tolerance = 1;
#endif
  for (int i = 0; i < 300; ++i) {
    cv::Mat whole(130, 130, i % 2 == 0 ? CV_8UC1 : CV_8UC3);
    random.fill(whole, cv::RNG::UNIFORM, 0, 256);
    const cv::Mat image = whole({3, 5, random.uniform(1, 120), random.uniform(1, 120)});
    const cv::Size size{random.uniform(1, image.cols + 3), random.uniform(1, image.rows + 3)};
    cv::Mat theirs;
    cv::resize(image, theirs, size, 0, 0, cv::INTER_AREA);
    REQUIRE(cv::norm(resizedByArea(image, size), theirs, cv::NORM_INF) <= tolerance);
  }
}

TEST_CASE("A note beside a folder does not make its contact sheets inputs") {
  Inputs inputs;
  for (const char* name : {"crops/a.png", "crops/contact-sheet.png", "crops/x.vec.png"}) inputs.picture(name);
  inputs.text("notes.txt", "Look at a.png again");
  CHECK(inputs.boxes("crops") == "crops/a.png");
}

TEST_CASE("A folder gives its images of every common kind, in the order of their names' bytes") {
  Inputs inputs;
  for (const char* name : {"b.jpeg", "a/z.webp", "C.JPG", "a.png", "é.tif", "contact-sheet.png", "x.vec.png",
                           "model/preview.png", "a/y/x.bmp", "10.pgm", "9.pgm", ".hidden.png"})
    inputs.picture(name);
  inputs.text("Thumbs.db", "x");
  inputs.text("model/params.xml", "<");
  fs::create_directory_symlink(inputs.path(), inputs / "a/loop");
  CHECK(inputs.boxes(".") == "10.pgm; 9.pgm; C.JPG; a.png; a/y/x.bmp; a/z.webp; b.jpeg; é.tif");
  CHECK(inputs.crops(".").windows.size() == 8);
}

TEST_CASE("16-bit, palette, alpha and turned images are read as cv::imread reads them") {
  Inputs inputs;
  put(inputs / "deep.png", cv::Mat(20, 30, CV_16UC1, cv::Scalar(40000)));
  put(inputs / "alpha.png", cv::Mat(20, 30, CV_8UC4, cv::Scalar(10, 200, 90, 7)));
  inputs.picture("palette.bmp");
  inputs.picture("turned.jpg");
  const std::string quarterTurn =
      "\xFF\xE1\0\x22"
      "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"s;
  inputs.text("turned.jpg", readFile(inputs / "turned.jpg").insert(2, quarterTurn));
  const ImageStore store(inputs.read("."), {{8, 8}});
  CHECK(store.set().findings.empty());
  REQUIRE(store.sizes() == std::vector<Size>{{30, 20}, {30, 20}, {80, 60}, {60, 80}});
  for (size_t i = 0; i < 4; ++i) {
    CHECK(cv::norm(asMat(store.load(i).view),
                   cv::imread(store.set().entries[i].file.string(), cv::IMREAD_GRAYSCALE)) == 0);
  }
}

TEST_CASE("Images that cannot be read in full are named, with the remedy") {
  Inputs inputs;
  for (const char* name : {"good.jpg", "half.jpg", "half.png"}) inputs.picture(name);
  for (const char* name : {"half.jpg", "half.png"})
    inputs.text(name, readFile(inputs / name).substr(0, 1500));
  inputs.text("phone.HEIC",
              "\0\0\0\x18"
              "ftypheic"s);
  inputs.text("renamed.jpg",
              "\0\0\0\x18"
              "ftypheic...."s);
  const Crops crops = inputs.crops(".");
  CHECK(crops.windows.size() == 1);
  for (const char* part : {"half.png (damaged", "phone.HEIC (HEIC, which OpenCV cannot read; convert it",
                           "renamed.jpg (HEIC", "cut short: 1"}) {
    CHECK_CONTAINS(summaryOf(crops.findings), part);
  }
}

TEST_CASE("Input past a limit is refused") {
  Inputs inputs;
  const auto sparse = [&](const std::string& name, size_t size) {
    inputs.text(name, "");
    fs::resize_file(inputs / name, size + 1);
  };
  sparse("list", mostTextBytes);
  sparse("a.vec", mostVecBytes);
  sparse("a.xml", mostXmlBytes);
  sparse("a.json", mostJsonBytes);
  sparse("a.png", mostImageFileBytes);
  for (const char* name : {"list", "a.xml", "a.json", "a.png"})
    CHECK_CONTAINS(errorOf([&] { inputs.crops(name); }), "the limit for such a file is");
  CHECK_CONTAINS(errorOf([&] { readVecRows(inputs / "a.vec"); }), "4096 MiB");
  for (const char* header : {"P5 20000 20000 255\n", "P5 70000 10 255\n", "P5 900000 900000 255\n"}) {
    inputs.text("huge.pgm", header + "pixels"s);
    CHECK_CONTAINS(errorOf([&] { inputs.crops("huge.pgm"); }), "the limits are 65535 pixels a side");
  }
}

TEST_CASE("An image's size is read from its header") {
  const ScratchFolder folder;
  cv::RNG random(1);
  for (const char* name : {"a.png", "a.jpg", "a.tif", "a.pgm"}) {
    put(folder / name, noise({301, 17}, random));
    CHECK(sizeInHeader(folder / name) == cv::Size2l(301, 17));
    const std::string bytes = readFile(folder / name);
    for (const size_t length : {1, 3, 5, 20}) {
      put(folder / name, bytes.substr(0, length));
      CHECK(decodeGrey(folder / name).empty());
    }
  }
}

TEST_CASE("The limits go by an image's pixels, not by its file's bytes") {
  const ScratchFolder folder;
  cv::RNG random(1);
  const cv::Mat image = noise({400, 300}, random);
  for (const char* name : {"a.webp", "a.png", "a.tif", "a.bmp", "a.pgm"}) {
    CAPTURE(name);
    put(folder / name, image);
    REQUIRE(fs::file_size(folder / name) > static_cast<size_t>(longestImageSide));
    CHECK(decodeGrey(folder / name).size() == image.size());
  }
  for (const size_t at : {4, 17}) {
    std::string damaged = readFile(folder / "a.png");
    at == 4 ? damaged.erase(at, 1) : damaged.replace(at, 1, "\x10");
    writeFileAtomically(folder / "damaged.png", damaged);
    CHECK(decodeGrey(folder / "damaged.png").empty());
  }
  put(folder / "row.png", noise({longestImageSide + 1, 1}, random));
  CHECK(sizeInHeader(folder / "row.png") == cv::Size2l(longestImageSide + 1, 1));
  put(folder / "row.pgm", noise({longestImageSide + 1, 1}, random));
  CHECK_CONTAINS(errorOf([&] { decodeGrey(folder / "row.pgm"); }), "the limits are 65535 pixels a side");
}

TEST_CASE("Backgrounds are shrunk on request, decoded again past the budget, and must not change") {
  cv::RNG random(1);
  const Backgrounds backgrounds({{60, 40}, {30, 20}, {60, 40}}, random);
  const ImageStore all(backgrounds.list, {{8, 8}, SIZE_MAX, 30});
  const ImageStore some(backgrounds.list, {{8, 8}, 700, 30});
  const ImageStore none(backgrounds.list, {{8, 8}, 0, 30});
  CHECK(all.sizes() == std::vector(3, Size{30, 20}));
  CHECK(cachedBytes(some) == 600);
  CHECK(some.fingerprint() == all.fingerprint());
  for (size_t i = 0; i < 3; ++i) CHECK(cv::norm(asMat(none.load(i).view), asMat(all.load(i).view)) == 0);
  put(backgrounds.list.entries[1].file, noise({30, 20}, random));
  CHECK(cv::norm(asMat(all.load(1).view), backgrounds.images[1]) == 0);
  CHECK_CONTAINS(errorOf([&] { none.load(1); }), "changed or removed");
}

TEST_CASE("A video gives every N-th frame wherever an image may stand") {
  Inputs inputs;
  inputs.text("clips/broken.mp4", "not a video");
  cv::VideoWriter writer((inputs / "clips/a.avi").string(), cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10,
                         {80, 60});
  for (int frame = 0; frame < 10; ++frame)
    writer.write(cv::Mat(60, 80, CV_8UC3, cv::Scalar::all(20 * frame)));
  writer.release();
  inputs.text("list", "clips/a.avi");
  const ReadOptions everyFourth{.frameStep = 4};
  for (const char* name : {"clips/a.avi", "clips", "list"}) {
    const Crops crops = inputs.crops(name, everyFourth);
    REQUIRE(crops.windows.size() == 3);
    for (int i = 0; i < 3; ++i) CHECK(std::abs(crops.windows[i][0] - 80 * i) < 4);
    CHECK(ImageStore(inputs.read(name), {{8, 8}, 0}).load(9).view.pixels[0] > 170);
  }
  CHECK_CONTAINS(summaryOf(inputs.read("clips").findings), "broken.mp4 (damaged, or not a video)");

  fs::remove(inputs / "clips/broken.mp4");
  inputs.text(
      "clips/annotations.xml",
      R"(<annotations><meta><task><stop_frame>9</stop_frame></task></meta><track label="x"><box frame="4" outside="0" xtl="1" ytl="2" xbr="21" ybr="12"/>
      <box frame="8" outside="1" xtl="1" ytl="2" xbr="21" ybr="12"/></track></annotations>)");
  CHECK(inputs.boxes("clips", everyFourth) == "clips/a.avi:; clips/a.avi: 1 2 20 10; clips/a.avi:");
  inputs.text("clips/annotations.xml",
              R"(<annotations><meta><task><start_frame>1</start_frame><stop_frame>6</stop_frame>
      <frame_filter>step=3</frame_filter><original_size><width>160</width><height>120</height></original_size></task></meta>
      <track label="x"><box frame="4" xtl="1" ytl="2" xbr="21" ybr="12"/></track></annotations>)");
  CHECK(inputs.boxes("clips") == "clips/a.avi:; clips/a.avi: 1 2 20 10");
  CHECK_CONTAINS(errorOf([&] { inputs.crops("clips"); }), "the annotation is for 160x120");
}

TEST_CASE("The programs do not load video libraries at start-up") {
  for (const char* name : {"train-cascade", "create-samples"}) {
    const std::string libraries = ChildProcess({"ldd", programPath(name).string()}, ".").wait().output;
    CHECK_CONTAINS(libraries, "libopencv_core");
    CHECK(!contains(libraries, "videoio"));
  }
}

TEST_CASE("A .vec gives its whole samples, or the reason why it cannot") {
  const Inputs inputs;
  const auto read = [&](const std::string& bytes, Size window) {
    inputs.text("a.vec", bytes);
    return readVec(inputs / "a.vec", window);
  };
  const std::string claimsMany = "\xFF\xFF\xFF\x7F\2\0\0\0\0\0\0\0"s;
  const std::string twoAndAHalf = "\0\1\0\xFF\0"s + "\0\3\0\4\0"s + "\0\5\0"s;
  CHECK(std::ranges::equal(read(claimsMany + twoAndAHalf, {2, 1}).pixels(), std::vector{1, 255, 3, 4}));
  CHECK_CONTAINS(runIn(inputs.path(), "create-samples -vec a.vec").errors,
                 "a.vec claims 2147483647 samples and holds 2");
  CHECK_CONTAINS(errorOf([&] { read(claimsMany + twoAndAHalf, {3, 3}); }), "Sizes that fit: 1x2, 2x1");
  CHECK_CONTAINS(errorOf([&] { read(claimsMany, {2, 1}); }), "has no samples");
  CHECK_CONTAINS(errorOf([&] { read(claimsMany + "\r" + twoAndAHalf, {2, 1}); }), "damaged from sample 1");
  CHECK_CONTAINS(errorOf([&] { read("", {2, 1}); }), "has no samples");
  CHECK_CONTAINS(errorOf([&] { read("neg/a.png\nneg/b.png\n", {2, 1}); }), "is not a .vec");
}

TEST_CASE("A .vec's rows show its shape, and whether -w and -h are swapped") {
  cv::RNG random(1);
  for (const Size window : {Size{30, 12}, {16, 24}, {20, 20}}) {
    WindowSet samples = drawFaceSamples(window, 40, random);
    CHECK(!seemsSwapped(samples));
    samples.reshape({window.height, window.width});
    CHECK(seemsSwapped(samples) == (window.width != window.height));
    CHECK(likeliestShape(samples) == window);
  }
}

}  // namespace cascade::test
