#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

/// Grey samples of one window size, stored one after another.
class WindowSet {
 public:
  WindowSet() = default;
  explicit WindowSet(Size window, size_t count = 0) : window_(window), pixels_(window.area() * count) {}

  Size window() const { return window_; }
  size_t size() const { return pixels_.empty() ? 0 : pixels_.size() / window_.area(); }
  std::span<const uint8_t> pixels() const { return pixels_; }

  const uint8_t* operator[](size_t index) const { return pixels_.data() + index * window_.area(); }
  uint8_t* operator[](size_t index) { return pixels_.data() + index * window_.area(); }

  void reserve(size_t count) { pixels_.reserve(window_.area() * count); }
  /// `window` must have the same area.
  void reshape(Size window) { window_ = window; }
  void append(const uint8_t* window) { pixels_.insert(pixels_.end(), window, window + window_.area()); }
  void append(const WindowSet& other) {
    pixels_.insert(pixels_.end(), other.pixels_.begin(), other.pixels_.end());
  }
  /// Keeps the first `count`, and returns the others.
  WindowSet splitOff(size_t count) {
    WindowSet rest(window_);
    rest.pixels_.assign(pixels_.begin() + static_cast<ptrdiff_t>(count * window_.area()), pixels_.end());
    pixels_.resize(count * window_.area());
    return rest;
  }

 private:
  Size window_;
  std::vector<uint8_t> pixels_;
};

}  // namespace cascade
