#include "apps/python/conversions.hpp"

#include <fmt/ranges.h>

namespace cascade::python {
namespace {

constexpr std::array<std::pair<int, const char*>, 5> formats{
    {{CV_8U, "B"}, {CV_16U, "H"}, {CV_16S, "h"}, {CV_32F, "f"}, {CV_64F, "d"}}};

struct OwnedMatrix {
  cv::Mat matrix;

  py::buffer_info buffer() const {
    std::vector<py::ssize_t> shape{matrix.rows, matrix.cols};
    const auto valueBytes = static_cast<py::ssize_t>(matrix.elemSize1());
    std::vector<py::ssize_t> strides{static_cast<py::ssize_t>(matrix.step[0]),
                                     matrix.channels() * valueBytes};
    if (matrix.channels() > 1) {
      shape.push_back(matrix.channels());
      strides.push_back(valueBytes);
    }
    const char* format =
        std::ranges::find(formats, matrix.depth(), &std::pair<int, const char*>::first)->second;
    return {matrix.data, valueBytes, format, static_cast<py::ssize_t>(shape.size()), shape, strides};
  }
};

cv::Mat viewOf(const py::buffer_info& buffer) {
  const int depth = depthOf(buffer.format);
  const std::vector<py::ssize_t>& shape = buffer.shape;
  const py::ssize_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || channels < 1 || channels > 4 ||
      std::max(shape[0], shape[1]) > INT_MAX) {
    throw py::value_error(
        fmt::format("an image has rows, columns and perhaps 1 to 4 channels, not the shape ({})",
                    fmt::join(shape, ", ")));
  }
  return {static_cast<int>(shape[0]), static_cast<int>(shape[1]),
          CV_MAKETYPE(depth, static_cast<int>(channels)), buffer.ptr};
}

}  // namespace

py::str readable(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "backslashreplace");
}

Matrices::Matrices(const std::vector<py::object>& arrays, bool areOptional) {
  const py::module_ numpy = py::module_::import("numpy");
  for (const py::object& array : arrays) {
    if (areOptional && array.is_none()) {
      matrices_.emplace_back();
      continue;
    }
    if (!py::isinstance(array, numpy.attr("ndarray")))
      throw py::type_error(fmt::format("an image is a NumPy array, not {}", Py_TYPE(array.ptr())->tp_name));
    // Contiguous, row by row, and aligned.
    const py::buffer packed = numpy.attr("require")(array, py::none(), "CA");
    matrices_.push_back(viewOf(buffers_.emplace_back(packed.request())));
  }
}

int depthOf(const std::string& format) {
  for (const auto& [depth, known] : formats) {
    if (format == known) return depth;
  }
  throw py::type_error(
      "pixels are uint8, or for a filter uint16, int16 or float32, in the machine's byte order");
}

py::object arrayOf(const cv::Mat& matrix) {
  return py::module_::import("numpy").attr("asarray")(OwnedMatrix{matrix});
}

void bindConversions(py::module_& module) {
  py::class_<OwnedMatrix>(module, "_Matrix", py::buffer_protocol()).def_buffer(&OwnedMatrix::buffer);
}

}  // namespace cascade::python
