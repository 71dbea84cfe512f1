#pragma once

#include <vector>

#include "features/base/resize.hpp"
#include "features/cascade/integral.hpp"
#include "gpu/runtime/block_work.cuh"

namespace cascade {

/// Builds the integral images of many pyramid levels, of any sizes, together in a few kernel launches.
class LevelBatch {
 public:
  struct Level {
    ImageView source = {};  ///< on the device
    Size size;
    IntegralLayout layout = {};
    size_t firstEntry = 0;
    uint32_t firstTap = 0;
    uint32_t firstRowBlock = 0;
    uint32_t firstColumnBlock = 0;
    uint32_t firstDiagonalBlock = 0;

    /// The runs of four columns in its table.
    HOST_DEVICE int quadsAcross() const { return size.width / 4 + 1; }
  };

  void clear(IntegralPlanes planes);
  const Level& add(ImageView source, Size size);
  size_t bytes() const { return next_.firstEntry * sizeof(uint32_t); }
  size_t bytesWith(Size size) const { return bytes() + entriesFor(size) * sizeof(uint32_t); }

  /// Returns the tables' address on the device. They take at most `usualBytes`, unless one level needs more.
  const uint32_t* integrateAsync(size_t usualBytes, const CudaStream& stream);

 private:
  IntegralLayout layoutFor(Size size) const;
  size_t entriesFor(Size size) const;

  IntegralPlanes planes_;
  std::vector<Level> levels_;
  Level next_;
  DeviceBuffer<Level> deviceLevels_;
  DeviceBuffer<ResizeTap> taps_;
  DeviceBuffer<uint32_t> tables_;
};

}  // namespace cascade
