#pragma once

// Texts, boxes and images between C++ and Python. Arrays go by the buffer protocol, so that one build serves
// every version of NumPy.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <array>
#include <opencv2/core/mat.hpp>

namespace cascade::python {

namespace py = pybind11;

using Pair = std::array<int, 2>;
using Box = std::array<int, 4>;

inline cv::Size sizeOf(Pair pair) { return {pair[0], pair[1]}; }
inline cv::Point pointOf(Pair pair) { return {pair[0], pair[1]}; }
inline py::tuple tupleOf(cv::Rect box) { return py::make_tuple(box.x, box.y, box.width, box.height); }

/// Bytes that are not UTF-8, as a path may have, are spelt as escapes. So the text can always be printed.
py::str readable(std::string_view text);

/// Arrays as matrices, which are valid while this lives. Only those with gaps or another order are copied.
class Matrices {
 public:
  /// None gives an empty matrix if `areOptional`.
  explicit Matrices(const std::vector<py::object>& arrays, bool areOptional = false);

  const std::vector<cv::Mat>& all() const { return matrices_; }
  const cv::Mat& operator[](size_t index) const { return matrices_[index]; }

 private:
  std::vector<py::buffer_info> buffers_;
  std::vector<cv::Mat> matrices_;
};

/// OpenCV's depth for a NumPy type's character. Throws a TypeError for those that the library never takes.
int depthOf(const std::string& format);

/// A NumPy array that shares the matrix's memory.
py::object arrayOf(const cv::Mat& matrix);

/// Registers the owner of that memory.
void bindConversions(py::module_& module);

}  // namespace cascade::python
