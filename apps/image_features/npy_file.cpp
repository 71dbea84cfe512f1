#include "apps/image_features/npy_file.hpp"

#include <fmt/format.h>

#include <bit>

namespace cascade {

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

}  // namespace cascade
