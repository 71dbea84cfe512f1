#pragma once

// What image files say before their pixels. OpenCV has no call that reads only that.

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <vector>

namespace cascade {

/// Of a PNG, JPEG, TIFF or PNM file, so that one past the limits is refused before it is decoded. Else 0×0.
cv::Size2l sizeInHeader(const std::filesystem::path& file);

/// Where each segment of a JPEG starts, up to the first scan.
std::vector<size_t> jpegSegments(std::string_view bytes);

/// The words of a PNM file's header, and some more, without its comments.
std::vector<std::string_view> pnmWords(std::string_view start);

/// 0 if the file or the tag is not there. `Value` must be the tag's type.
template <class Value>
Value tiffTag(const std::filesystem::path& file, uint32_t tag);

}  // namespace cascade
