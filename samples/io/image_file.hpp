#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>

#include "samples/io/output_guard.hpp"

namespace cascade {

enum class FileKind : uint8_t { other, image, unsupportedImage, video };

/// By the extension, in any letter case, or by the content if it has none.
FileKind kindOf(const std::filesystem::path& file);

/// Empty when the file is not an image. The codec makes it grey, as in opencv_traincascade; converting from
/// colour afterwards would give other pixels. `bitDepth` is for deeper files that do not state
/// theirs. Throws when the image is past the limits, or its depth is in doubt.
cv::Mat decodeGrey(const std::filesystem::path& file, int bitDepth = 0);

/// The same in grey or BGR, as the file has it.
cv::Mat decodeAsStored(const std::filesystem::path& file, int bitDepth = 0);

/// The same at the file's depth, and with its opacity.
cv::Mat decodeUnchanged(const std::filesystem::path& file);

/// Without its EXIF rotation.
cv::Size sizeBeforeTurning(const std::filesystem::path& file);

cv::Mat asGrey(const cv::Mat& image);
/// A caller's image, continuous and without opacity. Throws unless it has 8 bits and is within the limits.
cv::Mat asGreyOrBgr(const cv::Mat& image);

/// Empty unless the image has pixels that are not opaque.
cv::Mat decodeOpacity(const std::filesystem::path& file);

/// For a file that decodeGrey cannot read.
std::string whyUnreadable(const std::filesystem::path& file);

/// Whether the file is a JPEG without its end. The codec fills the rest with grey and reports success.
bool isCutShort(const std::filesystem::path& file);

/// In the format that the file's extension names.
std::string encodeImage(const cv::Mat& image, const std::filesystem::path& file);
void writeImage(const OutputFile& file, const cv::Mat& image);

/// Shrinks an image whose longer side exceeds `longestSide`, unless that is 0.
cv::Mat shrunkTo(const cv::Mat& image, int longestSide);

}  // namespace cascade
