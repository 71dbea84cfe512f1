#pragma once

// OpenCV keeps the upper byte of a 16-bit pixel, which leaves a camera's 10 or 12 bits nearly black.

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace cascade {

inline constexpr double fullWhite = UINT16_MAX;

/// The value that is white in the 16-bit, 32-bit or floating-point pixels of `file`. `givenBits` is the
/// user's word on how many bits are in use, or 0. Throws where neither the file, the user nor the values
/// tell.
double whiteOf(const cv::Mat& pixels, const std::filesystem::path& file, int givenBits);

/// Whether the file is a TIFF with more than 8 bits a sample.
bool isDeepTiff(const std::filesystem::path& file);

cv::Mat scaledToEightBits(const cv::Mat& pixels, double white);

}  // namespace cascade
