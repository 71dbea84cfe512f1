#include "apps/image_features/result_files.hpp"

#include <array>
#include <bit>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

struct ImageFormat {
  std::string_view extensions;
  std::string_view channels;
  bool has16Bits = false;
};

/// OpenCV's encoders would drop the sign, the upper bits or the opacity without a word.
constexpr std::array<ImageFormat, 4> imageFormats{{{".png .tif .tiff", "134", true},
                                                   {".jpg .jpeg .bmp .webp", "13", false},
                                                   {".pgm", "1", true},
                                                   {".ppm", "3", true}}};

const ImageFormat* imageFormatOf(const std::string& extension) {
  const auto* found = std::ranges::find_if(
      imageFormats, [&](const ImageFormat& format) { return isAmong(extension, format.extensions); });
  return found == imageFormats.end() ? nullptr : found;
}

bool formatHolds(const std::string& extension, const cv::Mat& image) {
  const ImageFormat* format = imageFormatOf(extension);
  return format != nullptr && (image.depth() == CV_8U || (image.depth() == CV_16U && format->has16Bits)) &&
         format->channels.find(std::to_string(image.channels())) != std::string_view::npos;
}

/// By an ending such as .csv, though not .v2 or .results.
bool namesFile(const std::filesystem::path& output, const std::string& ending) {
  return !isFolder(output) &&
         (kindOf(output) != FileKind::other || isAmong(ending, ".json .yaml") ||
          (ending.size() == 4 &&
           ending.find_first_not_of(".abcdefghijklmnopqrstuvwxyz") == std::string::npos));
}

/// Writes NumPy's format, with the channels as a third dimension if there are several.
void writeNpy(const OutputFile& file, const cv::Mat& values) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::string_view kindOfDepth = "uiuiiff";
  const std::string fields =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}, {}{})}}",
                  kindOfDepth.at(values.depth()), values.elemSize1(), values.rows, values.cols,
                  values.channels() > 1 ? fmt::format(", {}", values.channels()) : "");
  // Version 1.0, with 118 bytes of text, so that the data starts at 128.
  const std::string header = fmt::format("{}{:117}\n", std::string_view("\x93NUMPY\1\0\x76\0", 10), fields);
  int row = -1;
  const auto nextPiece = [&]() -> std::string_view {
    if (row++ < 0) return header;
    return row > values.rows ? ""
                             : std::string_view(values.ptr<char>(row - 1), values.cols * values.elemSize());
  };
  file.write(nextPiece, Durability::unsynced);
}

}  // namespace

ResultFiles::ResultFiles(const ImageSet& set, std::filesystem::path output, std::string extension,
                         bool areImages, OutputGuard& guard)
    : guard_(guard), output_(std::move(output)), extension_(std::move(extension)), areImages_(areImages) {
  const std::string own = lowerCase(output_.extension().string());
  if (output_ == "-") throw UsageError("--output is a file or a folder, and cannot be standard output");
  const bool isOneFile = namesFile(output_, own);
  if (isOneFile && !extension_.empty() && extension_ != own)
    throw UsageError("--format is {}, and --output ends in {}", extension_.substr(1), own);
  if (isOneFile) extension_ = own;
  if (!extension_.empty() && extension_ != ".npy" && (!areImages || imageFormatOf(extension_) == nullptr))
    throw UsageError("the results cannot be saved as {}; use .npy{}", extension_,
                     areImages ? " or .png" : "");
  if (!isOneFile) {
    names_.emplace(set, std::vector{output_});
    return;
  }
  if (set.entries.size() > 1 || std::ranges::any_of(set.entries, [](const ImageEntry& entry) {
        return kindOf(entry.file) == FileKind::video;
      }))
    throw UsageError("--output {} is one file, and there are several pictures; name a folder",
                     output_.string());
  guard.open(output_, outputs::imageFeatures);
}

void ResultFiles::save(const Picture& picture, const cv::Mat& result) const {
  const std::string extension =
      !extension_.empty() ? extension_ : (areImages_ && formatHolds(".png", result) ? ".png" : ".npy");
  const std::filesystem::path file = names_ ? output_ / (names_->stemOf(picture) + extension) : output_;
  if (extension != ".npy" && !formatHolds(extension, result))
    throw std::invalid_argument(
        fmt::format("{} is not saved as {}; use .npy", cv::typeToString(result.type()), extension));
  if (picture.frame) std::filesystem::create_directories(file.parent_path());
  const OutputFile output = guard_.openAmongMany(file, outputs::imageFeatures);
  extension == ".npy" ? writeNpy(output, result) : writeImage(output, result);
}

}  // namespace cascade
