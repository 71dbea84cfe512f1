#pragma once

#include <array>
#include <span>
#include <vector>

#include "features/base/processor.hpp"
#include "features/cascade/integral.hpp"

namespace cascade {

/// The integral tables of as many windows as a vector has lanes, interleaved.
class WindowTables {
 public:
  using Windows = std::array<const uint8_t*, maxLanes>;

  WindowTables(Size window, IntegralPlanes planes);

  void load(const Windows& windows);
  /// Of windows that lie one after another, from number `first` on. Past the last, that one is repeated.
  void load(std::span<const uint8_t> pixels, size_t first);

  IntegralLayout layout() const { return layout_; }
  /// The table of window i starts at entry i.
  std::span<const uint32_t> entries() const { return entries_; }

 private:
  Size window_;
  IntegralLayout layout_;
  std::vector<uint8_t> pixels_;
  std::vector<uint32_t> entries_;
};

}  // namespace cascade
