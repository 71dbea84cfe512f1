#include "samples/io/image_header.hpp"

#include <tiffio.h>
#include <zlib.h>

#include <opencv2/imgcodecs.hpp>

#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

int64_t bigEndianAt(std::string_view bytes, size_t at, size_t length) {
  int64_t value = 0;
  for (const char byte : bytes.substr(std::min(at, bytes.size()), length))
    value = 256 * value + static_cast<uint8_t>(byte);
  return value;
}

/// The size in a damaged header means nothing, and such a file is skipped like any other damaged one.
bool hasSoundPngHeader(std::string_view bytes) {
  using namespace std::literals;
  return bytes.size() >= 33 && bytes.starts_with("\x89PNG\r\n\x1A\n\0\0\0\rIHDR"sv) &&
         std::cmp_equal(crc32(0, reinterpret_cast<const Bytef*>(&bytes[12]), 17), bigEndianAt(bytes, 29, 4));
}

}  // namespace

std::vector<size_t> jpegSegments(std::string_view bytes) {
  constexpr char startOfScan = '\xDA';
  std::vector<size_t> starts{2};
  for (size_t at = 2; at + 4 <= bytes.size() && bytes[at] == '\xFF' && bytes[at + 1] != startOfScan;)
    starts.push_back(at += bytes[at + 1] == '\xFF' ? 1 : 2 + bigEndianAt(bytes, at + 2, 2));
  return starts;
}

std::vector<std::string_view> pnmWords(std::string_view start) {
  constexpr size_t enough = 12;
  std::vector<std::string_view> words;
  for (const std::string_view line : splitLines(start)) {
    if (words.size() < enough)
      std::ranges::copy(splitWords(line.substr(0, line.find('#'))), std::back_inserter(words));
  }
  words.resize(enough);
  return words;
}

template <class Value>
Value tiffTag(const std::filesystem::path& file, uint32_t tag) {
  // Asking OpenCV also tells libtiff to keep its warnings to itself.
  if (!cv::haveImageReader(file.string())) return 0;
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(file.c_str(), "r"), TIFFClose);
  Value value = 0;
  return tiff && TIFFGetField(tiff.get(), tag, &value) == 1 ? value : 0;
}
template uint16_t tiffTag(const std::filesystem::path& file, uint32_t tag);

cv::Size2l sizeInHeader(const std::filesystem::path& file) {
  const std::string start = isReadable(file) ? readFileStart(file, 1024) : "";
  if (hasSoundPngHeader(start)) return {bigEndianAt(start, 16, 4), bigEndianAt(start, 20, 4)};
  if (start.starts_with("II") || start.starts_with("MM"))
    return {tiffTag<uint32_t>(file, TIFFTAG_IMAGEWIDTH), tiffTag<uint32_t>(file, TIFFTAG_IMAGELENGTH)};
  if (const auto words = pnmWords(start); start.starts_with('P') && isAmong(words[0], "P1 P2 P3 P4 P5 P6"))
    return cv::Size2d(numberIn(words[1]).value_or(0), numberIn(words[2]).value_or(0));
  if (!start.starts_with("\xFF\xD8")) return {};
  const std::string bytes = readFile(file, mostImageFileBytes);
  for (const size_t at : jpegSegments(bytes)) {
    // The frame headers of the baseline, extended and progressive kinds.
    if (const int64_t marker = bigEndianAt(bytes, at, 2); marker >= 0xFFC0 && marker <= 0xFFC2)
      return {bigEndianAt(bytes, at + 7, 2), bigEndianAt(bytes, at + 5, 2)};
  }
  return {};
}

}  // namespace cascade
