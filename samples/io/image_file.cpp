#include "samples/io/image_file.hpp"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/area_resize.hpp"
#include "samples/io/bit_depth.hpp"
#include "samples/io/image_header.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

void requireWithinLimits(const std::string& image, cv::Size2l size) {
  if (std::max(size.width, size.height) > longestImageSide ||
      std::cmp_greater(size.area(), mostImagePixels)) {
    throw PastLimit("{} is {}x{}; the limits are {} pixels a side and {} in all", image, size.width,
                    size.height, longestImageSide, mostImagePixels);
  }
}

cv::Mat decode(const fs::path& file, int mode) {
  if (!isFile(file)) return {};
  requireSizeAtMost(file, mostImageFileBytes);
  requireWithinLimits(file.string(), sizeInHeader(file));
  try {
    cv::Mat image = cv::imread(file.string(), mode);
    requireWithinLimits(file.string(), image.size());
    return image;
  } catch (const cv::Exception& error) {
    // Skipping an image for want of memory would make the model depend on the machine.
    if (error.code == cv::Error::StsNoMem) throw Error("out of memory while decoding {}", file.string());
    if (error.err.find("CV_IO_MAX_IMAGE") != std::string::npos) {
      throw PastLimit("{} is too large; the limits are {} pixels a side and {} in all", file.string(),
                      longestImageSide, mostImagePixels);
    }
    return {};
  }
}

bool isJpeg(const fs::path& file) { return isFile(file) && readFileStart(file, 2) == "\xFF\xD8"; }

/// What `mode` gives for the same picture saved with 8 bits.
cv::Mat decodeEightBits(const fs::path& file, int mode, int bitDepth) {
  // OpenCV cannot make every deep TIFF grey.
  if (!isDeepTiff(file)) {
    if (cv::Mat image = decode(file, mode | cv::IMREAD_ANYDEPTH); image.empty() || image.depth() == CV_8U)
      return image;
  }
  cv::Mat image = decode(file, cv::IMREAD_ANYCOLOR | cv::IMREAD_ANYDEPTH);
  if (image.empty()) image = decode(file, cv::IMREAD_UNCHANGED);
  if (image.empty() || image.depth() == CV_8U) return {};
  const double white = whiteOf(image, file, bitDepth);
  if (cv::Mat native = white == fullWhite && image.depth() == CV_16U ? decode(file, mode) : cv::Mat();
      !native.empty())
    return native;
  cv::Mat scaled = scaledToEightBits(image, white);
  if (scaled.channels() == 1) return scaled;
  // Each codec has its own way to grey.
  std::vector<uint8_t> bytes;
  cv::imencode(readFileStart(file, 4) == "\x89PNG" ? ".png" : ".tif", scaled, bytes);
  return cv::imdecode(bytes, mode);
}

/// It has the extension of an MPEG transport stream, but is text.
bool isTypeScript(const fs::path& file) {
  return hasExtension(file, ".ts") && isReadable(file) &&
         readFileStart(file, 1024).find('\0') == std::string::npos;
}

}  // namespace

FileKind kindOf(const fs::path& file) {
  if (hasExtension(file,
                   ".jpg .jpeg .jpe .jfif .pjpeg .mpo .png .bmp .dib .pgm .ppm .pbm .pnm .pam .pfm .ras .tif "
                   ".tiff .webp .jp2 .j2k"))
    return FileKind::image;
  if (hasExtension(file,
                   ".heic .heif .avif .jxl .gif .svg .psd .tga .exr .dcm .fits .dng .cr2 .cr3 .nef .arw .orf "
                   ".raf .rw2"))
    return FileKind::unsupportedImage;
  if (hasExtension(file,
                   ".avi .mp4 .m4v .mov .qt .mkv .webm .mpg .mpeg .m1v .m2v .vob .ts .mts .m2ts .m2t .wmv "
                   ".asf .flv .f4v .ogv .3gp .3g2 .mxf .dv .divx .rm .rmvb .dav .h264 .264 .h265 .265 .hevc "
                   ".ivf .y4m .mjpeg .mjpg"))
    return isTypeScript(file) ? FileKind::other : FileKind::video;
  return !file.has_extension() && isReadable(file) && cv::haveImageReader(file.string()) ? FileKind::image
                                                                                         : FileKind::other;
}

cv::Mat decodeGrey(const fs::path& file, int bitDepth) {
  const cv::Mat image = decodeEightBits(file, cv::IMREAD_GRAYSCALE, bitDepth);
  return image.type() == CV_8UC1 ? image : cv::Mat();
}

cv::Mat decodeAsStored(const fs::path& file, int bitDepth) {
  const cv::Mat image = decodeEightBits(file, cv::IMREAD_ANYCOLOR, bitDepth);
  return image.type() == CV_8UC1 || image.type() == CV_8UC3 ? image : cv::Mat();
}

cv::Size sizeBeforeTurning(const fs::path& file) {
  return decode(file, cv::IMREAD_GRAYSCALE | cv::IMREAD_IGNORE_ORIENTATION).size();
}

cv::Mat decodeUnchanged(const fs::path& file) {
  // IMREAD_UNCHANGED would not turn a photograph by its EXIF tag.
  return decode(file, isJpeg(file) ? cv::IMREAD_ANYCOLOR : cv::IMREAD_UNCHANGED);
}

cv::Mat asGrey(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat grey;
  if (image.depth() == CV_8U || image.depth() == CV_16U || image.depth() == CV_32F) {
    cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  } else {
    cv::transform(image, grey, cv::Mat(cv::Matx14d(0.114, 0.587, 0.299, 0)).colRange(0, image.channels()));
  }
  return grey;
}

cv::Mat asGreyOrBgr(const cv::Mat& image) {
  if (image.empty() || image.dims != 2 || image.depth() != CV_8U || image.channels() == 2 ||
      image.channels() > 4)
    throw UsageError("an image must be 8-bit grey, BGR or BGRA, and not empty");
  requireWithinLimits("the image", image.size());
  if (image.channels() < 4) return image.isSubmatrix() || !image.isContinuous() ? image.clone() : image;
  cv::Mat colour;
  cv::cvtColor(image, colour, cv::COLOR_BGRA2BGR);
  return colour;
}

cv::Mat decodeOpacity(const fs::path& file) {
  const cv::Mat image = decode(file, cv::IMREAD_UNCHANGED);
  if (image.channels() != 4) return {};
  cv::Mat opacity;
  cv::extractChannel(image, opacity, 3);
  opacity.convertTo(opacity, CV_8U, image.depth() == CV_16U ? 1 / 257.0 : 1);
  return cv::countNonZero(opacity != 255) > 0 ? opacity : cv::Mat();
}

std::string whyUnreadable(const fs::path& file) {
  if (file.empty()) return "not found";
  if (!isFile(file)) return "not a file";
  std::string start;
  try {
    start = readFileStart(file, 1024);
  } catch (const Error& error) {
    return error.what();
  }
  if (const std::string_view what = downloadInPlaceOfFile(start); !what.empty()) return std::string(what);
  start.resize(12);
  constexpr std::string_view remedy = "which OpenCV cannot read; convert it to JPEG or PNG";
  // Phones' HEIC pictures often arrive renamed to .jpg.
  if (start.ends_with("ftypheic") || start.ends_with("ftypmif1") || hasExtension(file, ".heic .heif")) {
    return fmt::format("HEIC, {}, for example with heif-convert", remedy);
  }
  if (kindOf(file) == FileKind::unsupportedImage)
    return fmt::format("a {} file, {}", file.extension().string(), remedy);
  return kindOf(file) == FileKind::image ? "damaged, or not an image" : "not an image that OpenCV reads";
}

bool isCutShort(const fs::path& file) {
  if (!isJpeg(file)) return false;
  const std::string bytes = readFile(file, mostImageFileBytes);
  // A thumbnail before the first scan has an end of its own.
  return bytes.find("\xFF\xD9", jpegSegments(bytes).back()) == std::string::npos;
}

std::string encodeImage(const cv::Mat& image, const fs::path& file) {
  std::vector<uint8_t> bytes;
  if (!cv::imencode(file.extension().string(), image, bytes)) throw Error("cannot encode {}", file.string());
  return {bytes.begin(), bytes.end()};
}

void writeImage(const OutputFile& file, const cv::Mat& image) {
  file.write(encodeImage(image, file.path()), Durability::unsynced);
}

cv::Mat shrunkTo(const cv::Mat& image, int longestSide) {
  const int longer = std::max(image.cols, image.rows);
  if (longestSide == 0 || longer <= longestSide) return image;
  const auto scaled = [&](int side) {
    return std::max(1, cvRound(static_cast<double>(side) * longestSide / longer));
  };
  return resizedByArea(image, {scaled(image.cols), scaled(image.rows)});
}

}  // namespace cascade
