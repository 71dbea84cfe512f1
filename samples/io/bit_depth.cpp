#include "samples/io/bit_depth.hpp"

#include <tiffio.h>

#include <bit>
#include <opencv2/core.hpp>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_header.hpp"

namespace cascade {
namespace {

/// From the sBIT chunk, which comes before the pixels.
double whiteOfPng(std::string_view start) {
  const size_t chunk = start.find("sBIT");
  if (chunk >= start.find("IDAT") || chunk + 4 >= start.size()) return 0;
  const int bits = static_cast<uint8_t>(start[chunk + 4]);
  return bits >= 8 && bits < 16 ? (1 << bits) - 1 : 0;
}

/// The header's third number, after the width and the height.
double whiteOfPnm(std::string_view start) {
  const std::vector<std::string_view> words = pnmWords(start);
  const auto named = std::find(words.begin(), words.end() - 2, "MAXVAL");
  const double most = numberIn(words[0] == "P7" ? named[1] : words[3]).value_or(0);
  // Most programs write the largest, whatever the pixels hold.
  return most == fullWhite ? 0 : most;
}

double whiteOfTiff(const std::filesystem::path& file) {
  // OpenCV spreads packed pixels over 16 bits.
  if (tiffTag<uint16_t>(file, TIFFTAG_BITSPERSAMPLE) < 16) return fullWhite;
  const uint16_t most = tiffTag<uint16_t>(file, TIFFTAG_MAXSAMPLEVALUE);
  // Some programs write the brightest pixel here.
  return most >= UINT8_MAX && most < UINT16_MAX && std::has_single_bit(most + 1U) ? most : 0;
}

/// The value that a 16-bit file says is white, or 0.
double statedWhite(const std::filesystem::path& file) {
  const std::string start = readFileStart(file, 1 << 16);
  if (start.starts_with("\x89PNG")) return whiteOfPng(start);
  if (start.starts_with("II") || start.starts_with("MM")) return whiteOfTiff(file);
  return start.starts_with('P') ? whiteOfPnm(start) : 0;
}

/// However dark it is, an 8-bit picture that was widened shows it in its lower bytes.
bool wasWidened(const cv::Mat& values) {
  const cv::Mat1w words = values;
  return std::all_of(words.begin(), words.end(), [](uint16_t word) { return word % 257 == 0; }) ||
         std::all_of(words.begin(), words.end(), [](uint16_t word) { return word % 256 == 0; });
}

/// 0 if the values do not tell.
double evidentWhite(const cv::Mat& values, double least, double most) {
  if (values.depth() == CV_16U) return most >= (1 << 14) || wasWidened(values) ? fullWhite : 0;
  if (values.depth() != CV_32F && values.depth() != CV_64F) return 0;
  // Filters overshoot a little.
  const auto spans = [&](double white) { return least >= -0.25 * white && most <= 1.25 * white; };
  if (spans(1)) return 1;
  return most >= 16 && spans(UINT8_MAX) ? UINT8_MAX : 0;
}

}  // namespace

bool isDeepTiff(const std::filesystem::path& file) {
  return hasExtension(file, ".tif .tiff") && isReadable(file) && isAmong(readFileStart(file, 2), "II MM") &&
         tiffTag<uint16_t>(file, TIFFTAG_BITSPERSAMPLE) > 8;
}

double whiteOf(const cv::Mat& pixels, const std::filesystem::path& file, int givenBits) {
  cv::Mat values = pixels.reshape(1);
  if (values.depth() == CV_32F) cv::patchNaNs(values = values.clone());
  double least = 0;
  double most = 0;
  // Cameras mark a few dead pixels with the largest value.
  const cv::Mat isLive = values != fullWhite;
  const size_t deadCount = values.total() - cv::countNonZero(isLive);
  cv::minMaxLoc(values, &least, &most, nullptr, nullptr,
                1000 * deadCount < values.total() ? isLive : cv::Mat());
  // A PNG that follows its standard has spread its stated bits over all 16.
  if (const double stated = values.depth() == CV_16U ? statedWhite(file) : 0; stated > 0)
    return stated < most ? fullWhite : stated;
  if (givenBits > 0) {
    const double white = std::ldexp(1, givenBits) - 1;
    if (most <= white) return white;
    throw Error("{} has pixels up to {:g}, more than `bit_depth` {} holds", file.string(), most, givenBits);
  }
  if (const double white = evidentWhite(values, least, most); white > 0) return white;
  throw Error(
      "{} has {}-bit pixels from {:g} to {:g}, and does not say which value is white. Give the bits that "
      "are in use, such as `bit_depth` 12 for a camera's 0 to 4095, or `bit_depth` 16 if the picture is just "
      "dark",
      file.string(), 8 * values.elemSize1(), least, most);
}

cv::Mat scaledToEightBits(const cv::Mat& pixels, double white) {
  // Whole bits are cut off, as a camera does for its 8-bit mode. Any other range is rounded.
  const bool cutsBits =
      pixels.depth() <= CV_32S && white > UINT8_MAX && std::has_single_bit(static_cast<uint64_t>(white) + 1);
  const double scale = cutsBits ? 256 / (white + 1) : 255 / white;
  cv::Mat bytes;
  pixels.convertTo(bytes, CV_8U, scale, cutsBits ? (scale - 1) / 2 : 0);
  return bytes;
}

}  // namespace cascade
