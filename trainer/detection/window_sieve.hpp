#pragma once

// The CPU's sliding-window search, for both negative mining and detection.

#include <bit>
#include <map>
#include <mutex>

#include "features/cascade/window_gather.hpp"
#include "trainer/model/stage_lanes.hpp"

namespace cascade {

/// A cascade with its placements in the layouts that have been asked for. Threads may share it.
class CpuCascade {
 public:
  /// `cascade` must outlive this.
  CpuCascade(const FlatCascade& cascade, JudgeAs judgedAs)
      : view(cascade.view()), role(judgedAs), isNarrow(fitsNarrowTables(view)) {}

  PlacedView placedIn(IntegralLayout layout, int dealtPitch);

  const CascadeView view;
  const JudgeAs role;
  const bool isNarrow;

 private:
  std::mutex mutex_;
  std::map<std::array<int, 3>, PlacedCascade> placed_;
};

/// Runs a cascade on the windows of one pyramid level, a band of rows at a time. Each stage goes over the
/// whole band, so it can choose vectors that hold as many of the windows left as possible. One thread's
/// scratch.
class WindowSieve {
 public:
  /// Windows come in runs, of which each has a bit for so many that start at consecutive entries.
  static constexpr int runLength = 64;

  struct Level {
    ImageView source;
    Size size;
    bool isDealt = false;       ///< runs then hold every second window of a row
    bool isTransposed = false;  ///< `source` and `size` are, and the cascade is turned to match
  };

  void start(CpuCascade& cascade, const Level& level);
  int bandHeight() const { return band_.height(); }

  /// Drops all runs. The new ones must lie in these rows.
  void startBand(int firstRow, int lastRow);
  /// `number` counts the runs of row `y` from the left.
  void addRun(int number, int y, uint64_t windows);
  /// For each run in the order of adding, the windows that are left. The caller may clear more.
  std::span<uint64_t> alive() { return alive_; }

  /// Comes before the first stage.
  void normalise();
  /// Returns false if no window was left for it.
  bool runStage(int stage);
  /// By how much a window passes the last stage.
  float margin(size_t run, int bit) const;

 private:
  void coverWithGroups();
  void keepAliveOfGroups();
  bool repaysGathering(const PlacedStage& stage) const;
  void runGathered(int stage, int32_t* sums);

  CpuCascade* cascade_ = nullptr;
  IntegralBand band_;
  WindowGather gather_;
  LaneCascade inBand_;
  PlacedView inGathered_;
  int lanes_ = 0;
  int firstRow_ = 0;
  std::vector<int32_t> entries_;  ///< by run
  std::vector<uint64_t> alive_;
  std::vector<int32_t> liveRuns_;
  std::vector<LaneGroup> groups_;
  size_t groupCount_ = 0;
  std::vector<int32_t> windows_;  ///< each as its run · `runLength` + its bit, which also indexes these two
  std::vector<float> normalisers_;
  std::vector<int32_t> sums_;
};

/// Calls `use` with the number of each bit that is set.
template <class Use>
void forEachBit(uint64_t bits, const Use& use) {
  for (; bits != 0; bits &= bits - 1) use(std::countr_zero(bits));
}

}  // namespace cascade
