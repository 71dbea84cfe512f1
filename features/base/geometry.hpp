#pragma once

#include <cstddef>

#include "features/base/host_device.hpp"

namespace cascade {

struct Size {
  int width = 0;
  int height = 0;

  HOST_DEVICE size_t area() const { return static_cast<size_t>(width) * height; }
  HOST_DEVICE bool holds(Size other) const { return width >= other.width && height >= other.height; }
  HOST_DEVICE Size transposed() const { return {height, width}; }
  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

template <class T>
HOST_DEVICE constexpr T divideUp(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
HOST_DEVICE constexpr T roundUp(T value, T multiple) {
  return divideUp(value, multiple) * multiple;
}

}  // namespace cascade
