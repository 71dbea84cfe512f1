#pragma once

#include <array>
#include <span>
#include <vector>

#include "features/base/processor.hpp"
#include "features/cascade/integral.hpp"

namespace cascade {

/// The integral images of `maxLanes` windows, interleaved so that each vector lane reads one window.
class WindowTables {
 public:
  using Windows = std::array<const uint8_t*, maxLanes>;

  WindowTables(Size window, IntegralPlanes planes);

  void load(const Windows& windows);
  /// Loads consecutive windows of `pixels`, from number `first` on. The last window fills any spare lanes.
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
