#pragma once

#include <deque>
#include <functional>
#include <unordered_set>

#include "samples/windows/image_store.hpp"
#include "samples/windows/negative_stream.hpp"
#include "samples/windows/window_set.hpp"
#include "trainer/interface/events.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// More than any stage can need, and far enough from overflow.
inline constexpr uint64_t mostDraws = 1ULL << 56;

struct MiningRequest {
  size_t count = 0;
  uint64_t drawLimit = mostDraws;
  /// These two only steer how far to scan ahead; the result does not depend on them.
  double expectedRatio = 1;
  int stagesLeft = 0;
};

struct MinedNegatives {
  WindowSet windows;
  uint64_t drawn = 0;
  size_t repeats = 0;      ///< windows that were taken before, for this stage or an earlier one
  bool exhausted = false;  ///< a whole cycle of the stream held no survivor

  double acceptanceRatio() const {
    return drawn == 0 ? 0 : static_cast<double>(windows.size()) / static_cast<double>(drawn);
  }
};

/// Takes from the negative stream exactly the windows that drawing them one by one would give.
///
/// A window that a stage rejects stays rejected. So the miner scans ahead in large stretches, queues the
/// survivors, and judges them again when their turn comes. Once it has been round the whole cycle it scans
/// no more. Each call's cascade must therefore extend that of the call before.
class NegativeMiner {
 public:
  static constexpr size_t defaultQueueLimit = 4'000'000;

  NegativeMiner(const NegativeStream& stream, const ImageStore& images, Scanner& scanner,
                StreamPosition start, size_t queueLimit = defaultQueueLimit);

  MinedNegatives mine(const FlatCascade& cascade, const MiningRequest& request,
                      const std::stop_token& stop = {},
                      const std::function<void(const MiningProgress&)>& onProgress = {});

  /// Where the next draw is.
  StreamPosition position() const { return stream_.positionAt(nextDraw_); }
  bool hasWrapped() const { return nextDraw_ > stream_.windowsPerCycle(); }

 private:
  struct Run;
  struct PlaceHash {
    size_t operator()(const WindowPlace& place) const {
      return hashBytes(std::as_bytes(std::span(&place, 1)));
    }
  };

  uint64_t cycleEnd() const { return start_.visit + stream_.visitsPerCycle(); }
  uint64_t visitsToScan(const Run& run) const;
  void scanAhead(Run& run);
  void takeFromQueue(Run& run);
  void queueForNextLap(StreamPosition position);

  const NegativeStream& stream_;
  const ImageStore& images_;
  Scanner& scanner_;
  size_t queueLimit_;
  StreamPosition start_;
  uint64_t nextDraw_;
  uint64_t scannedUpTo_;  ///< a visit
  std::deque<StreamPosition> queue_;
  std::deque<StreamPosition> nextLap_;
  std::unordered_set<WindowPlace, PlaceHash> taken_;
};

}  // namespace cascade
