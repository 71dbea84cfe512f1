// Pictures and videos as cameras and phones save them.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/dataset/boxes.hpp"
#include "tests/support/exports.hpp"

namespace cascade::test {
namespace {

using namespace std::string_literals;

cv::Mat withBits(const cv::Mat& bytes, int bits) {
  cv::Mat words;
  bytes.convertTo(words, CV_16U, ((1 << bits) - 1) / 255.);
  return words;
}

std::string bigEndian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

/// An sBIT chunk goes after the header's 33 bytes.
std::string pngStatingBits(const cv::Mat& words, int bits) {
  const std::string chunk = "sBIT" + std::string(words.channels(), static_cast<char>(bits));
  uint32_t check = UINT32_MAX;
  for (const char byte : chunk) {
    check ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) check = check >> 1 ^ ((check & 1) * 0xEDB88320);
  }
  return encodeImage(words, "a.png").insert(33, bigEndian(words.channels()) + chunk + bigEndian(~check));
}

/// The smallest big-endian grey TIFF, with its pixels packed into `bits` each.
std::string tiffOf(const cv::Mat1w& words, int bits, uint32_t mostValue = 0) {
  std::string pixels(words.total() * bits / 8, 0);
  for (size_t bit = 0; bit < 8 * pixels.size(); ++bit) {
    const int value = words(static_cast<int>(bit / bits)) >> (bits - 1 - bit % bits) & 1;
    pixels[bit / 8] = static_cast<char>(pixels[bit / 8] | value << (7 - bit % 8));
  }
  std::map<uint32_t, uint32_t> tags{{256, words.cols}, {257, words.rows}, {258, bits},
                                    {259, 1},          {262, 1},          {273, 8},
                                    {277, 1},          {278, words.rows}, {279, pixels.size()}};
  if (mostValue > 0) tags[281] = mostValue;
  std::string file = "MM\0*"s + bigEndian(8 + pixels.size()) + pixels + bigEndian(tags.size()).substr(2);
  for (const auto& [tag, value] : tags)
    file += bigEndian(tag << 16 | 3) + bigEndian(1) + bigEndian(value << 16);
  return file + bigEndian(0);
}

void writeGreyVideo(const std::filesystem::path& file, const char* codec,
                    const std::vector<cv::Mat>& frames) {
  cv::VideoWriter writer(file.string(), cv::CAP_FFMPEG,
                         cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]), 25,
                         frames.front().size(), false);
  REQUIRE(writer.isOpened());
  for (const cv::Mat& frame : frames) writer.write(frame);
}

/// A photo of 80×60 whose EXIF tag turns it to 60×80.
std::string portraitPhoto() {
  cv::RNG random(1);
  return encodeImage(noise({80, 60}, random), "a.jpg")
      .insert(2,
              "\xFF\xE1\0\x22"
              "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"s);
}

}  // namespace

TEST_CASE("A deep picture that states its depth gives the pixels of its 8-bit twin") {
  const Inputs inputs;
  cv::RNG random(1);
  const cv::Mat grey = noise({40, 30}, random);
  cv::Mat colour(30, 40, CV_8UC3);
  random.fill(colour, cv::RNG::UNIFORM, 0, 256);
  put(inputs / "colour.png", colour);
  const auto check = [&](const std::string& name, const std::string& bytes, const cv::Mat& expected) {
    inputs.text(name, bytes);
    CAPTURE(name);
    const cv::Mat decoded = decodeGrey(inputs / name);
    REQUIRE(decoded.size() == expected.size());
    CHECK(cv::norm(decoded, expected) == 0);
  };
  for (const int bits : {10, 12, 14}) {
    CAPTURE(bits);
    const cv::Mat words = withBits(grey, bits);
    std::string pgm = encodeImage(words, "a.pgm");
    check("a.pgm", pgm.replace(pgm.find("65535"), 5, fmt::format("# a camera\n{}", (1 << bits) - 1)), grey);
    check("low.png", pngStatingBits(words, bits), grey);
    check("spread.png", pngStatingBits(withBits(grey, 16), bits), grey);
    check("deep.png", pngStatingBits(withBits(colour, bits), bits), decodeGrey(inputs / "colour.png"));
    CHECK(cv::norm(decodeAsStored(inputs / "deep.png"), colour) == 0);
    check("most.tif", tiffOf(words, 16, (1 << bits) - 1), grey);
    check("packed.tif", tiffOf(words, bits), grey);
    check("dark-packed.tif", tiffOf(withBits(grey / 8, bits), bits), grey / 8);
  }
  check("dark.png", encodeImage(withBits(grey / 8, 16), "a.png"), grey / 8);
  for (const double white : {1., 255.}) {
    cv::Mat numbers;
    grey.convertTo(numbers, CV_32F, white / 255);
    check("float.tif", encodeImage(numbers, "a.tif"), grey);
  }
}

TEST_CASE("A deep picture that does not state its depth needs --bit-depth") {
  const Inputs inputs;
  cv::RNG random(1);
  const cv::Mat grey = noise({40, 30}, random);
  for (const char* name : {"a.png", "a.tif", "a.pgm"}) {
    put(inputs / name, withBits(grey, 12));
    CHECK_CONTAINS(
        errorOf([&] { inputs.crops(name); }),
        "does not say which value is white. Give the bits that are in use, such as --bit-depth 12");
    CHECK(cv::norm(asMat(ImageStore(inputs.read(name, {.bitDepth = 12}), {{8, 8}}).load(0).view), grey) == 0);
    CHECK(cv::norm(decodeGrey(inputs / name, 16),
                   cv::imread((inputs / name).string(), cv::IMREAD_GRAYSCALE)) == 0);
    CHECK_CONTAINS(errorOf([&] { decodeGrey(inputs / name, 10); }), "more than --bit-depth 10 holds");
    cv::Mat1w withDeadPixel = withBits(grey, 12);
    withDeadPixel(0, 0) = UINT16_MAX;
    put(inputs / name, withDeadPixel);
    CHECK_CONTAINS(errorOf([&] { decodeGrey(inputs / name); }), "--bit-depth 12");
    CHECK(cv::countNonZero(decodeGrey(inputs / name, 12) != grey) <= 1);
  }
}

TEST_CASE("A portrait photo's boxes are taken upright where its annotation shows that they are") {
  const auto cropsOf = [](const std::string& name, const std::string& object) {
    const Export inputs({{"a.jpg", portraitPhoto()},
                         {name, cocoFile("a.jpg", R"({"image_id": 7, "category_id": 1, )" + object + "}")}});
    std::string text;
    const std::string error = errorOf([&] {
      const cv::Rect box = inputs.crops(".").origins.size() == 1
                               ? unusedBoxes(inputs.read(".").entries[0], {60, 80}, true)[0]
                               : cv::Rect();
      text = fmt::format("{} {} {} {}", box.x, box.y, box.width, box.height);
    });
    return error + text;
  };
  CHECK(cropsOf("result.json", R"("bbox": [6, 8, 30, 40], "segmentation": [])") == "6 8 30 40");
  // Label Studio scales a polygon by the size that it states.
  CHECK(cropsOf("result.json", R"("bbox": [8, 6, 40, 30], "segmentation": [[8, 6, 48, 6, 48, 36]])") ==
        "6 8 30 40");
  CHECK(cropsOf("x.json", R"("bbox": [6, 38, 30, 40])") == "6 38 30 40");
  for (const char* box : {R"("bbox": [6, 8, 30, 40])", R"("bbox": [45, 8, 30, 40])"}) {
    const std::string error = cropsOf("x.json", box);
    CHECK_CONTAINS(error, "the annotation is for 80x60, but");
    CHECK_CONTAINS(error, "is 60x80 once its EXIF tag has turned it");
    CHECK(!contains(error, "remove"));
  }
}

TEST_CASE("A phone's video is upright, whichever way it was held") {
  const Inputs inputs;
  cv::Mat frame = cv::Mat::zeros(48, 64, CV_8UC1);
  frame(cv::Rect(0, 0, 32, 16)) = 255;
  writeGreyVideo(inputs / "level.mp4", "mp4v", {frame, frame});
  constexpr uint32_t one = 1 << 16;
  // The track's matrix takes (x, y) to (a x + c y, b x + d y).
  for (const auto& [a, b, c, d, turn] : {std::tuple(0U, one, -one, 0U, cv::ROTATE_90_CLOCKWISE),
                                         {-one, 0U, 0U, -one, cv::ROTATE_180},
                                         {0U, -one, one, 0U, cv::ROTATE_90_COUNTERCLOCKWISE}}) {
    std::string video = readFile(inputs / "level.mp4");
    video.replace(video.find("tkhd") + 44, 20,
                  bigEndian(a) + bigEndian(b) + bigEndian(0) + bigEndian(c) + bigEndian(d));
    inputs.text("turned.mp4", video);
    cv::Mat upright;
    cv::rotate(frame, upright, turn);
    const ImageSet frames = inputs.read("turned.mp4");
    REQUIRE(frames.entries.size() == 2);
    const cv::Mat decoded = asMat(frames.entries[0].frame.view);
    REQUIRE(decoded.size() == upright.size());
    CHECK(cv::norm(decoded, upright, cv::NORM_INF) < 64);
  }
}

TEST_CASE("Streams of cameras and recorders in a folder are read") {
  const std::vector<cv::Mat> frames(12, cv::Mat(48, 64, CV_8UC1, cv::Scalar(100)));
  for (const auto& [name, codec] :
       {std::pair("a.ts", "mp4v"), {"a.M2TS", "mpg2"}, {"a.asf", "WMV2"}, {"a.h264", "avc1"}}) {
    CAPTURE(name);
    const Inputs inputs;
    writeGreyVideo(inputs / name, codec, frames);
    const ImageSet set = inputs.read(".");
    CHECK(set.entries.size() == frames.size());
    CHECK(set.findings.empty());
  }
  Inputs inputs;
  inputs.picture("a.jpg");
  std::filesystem::rename(inputs / "a.jpg", inputs / "download");
  CHECK(inputs.crops(".").windows.size() == 1);
}

TEST_CASE("CVAT's export for images of a video task takes its frames from the video") {
  const Inputs inputs;
  inputs.text("annotations.xml", R"(<annotations><image id="1" name="frame_000001" width="80" height="60"/>
      <image id="2" name="frame_000002" width="80" height="60"><box label="x" xtl="1" ytl="2" xbr="21" ybr="12"/></image></annotations>)");
  std::vector<cv::Mat> frames(4);
  for (int grey = 0; cv::Mat& frame : frames) frame = cv::Mat(60, 80, CV_8UC1, cv::Scalar(grey += 50));
  writeGreyVideo(inputs / "clip.avi", "MJPG", frames);
  CHECK(inputs.boxes(".") == "clip.avi:; clip.avi: 1 2 20 10");
  CHECK(std::abs(inputs.crops("annotations.xml").windows[0][0] - 150) < 8);
}

}  // namespace cascade::test
