#pragma once

#include "gpu/cascade/tile_launch.cuh"

namespace cascade {

/// A cascade in GPU memory, with its features placed in the layout of the tile kernel's shared memory.
class TiledCascade {
 public:
  /// For windows that are up to `largestStep` pixels apart, which is 1 or 2.
  void upload(const FlatCascade& cascade, int largestStep, const CudaStream& stream);

  template <int largestStep>
  LeadingStages<largestStep> leadingStages() const;

  TileShape shapes[2];
  IntegralPlanes planes;
  size_t tileEntries = 0;

 private:
  struct Buffers {
    DeviceBuffer<HaarTest> haar;
    DeviceBuffer<LbpTest> lbp;
    DeviceBuffer<Branches> branches;
    DeviceBuffer<int> roots;
    DeviceBuffer<PlacedStage> stages;
  };

  DeviceBuffer<FlatNode> nodes_;
  PlacedCascade placed_[2];
  Buffers buffers_[2];
};

}  // namespace cascade
