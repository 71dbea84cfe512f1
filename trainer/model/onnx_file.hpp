#pragma once

// A network as ONNX, with only the operators that OpenCV 4.6 reads: Conv, Relu, Flatten and Gemm.

#include <filesystem>
#include <string>

#include "features/network/network.hpp"

namespace cascade {

inline constexpr size_t mostOnnxBytes = size_t{64} << 20;

/// Its input is any number of crops by channel, row and column, and its output a row for each.
std::string onnxBytes(const Network& network);

/// Throws unless `onnxBytes` wrote the file, and an engine can run its network.
Network readOnnx(const std::filesystem::path& path);

}  // namespace cascade
