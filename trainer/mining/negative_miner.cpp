#include "trainer/mining/negative_miner.hpp"

#include <tbb/parallel_for.h>

#include <numeric>

#include "features/base/interruption.hpp"
#include "trainer/mining/stream_sweep.hpp"
#include "trainer/model/window_judge.hpp"

namespace cascade {
namespace {

/// Cuts the windows out image by image, since an image that is not cached has to be decoded.
WindowSet cutWindows(std::span<const WindowPlace> places, const ImageStore& images, Size window) {
  WindowSet windows(window, places.size());
  std::vector<size_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  if (!images.keepsAll()) std::ranges::stable_sort(order, {}, [&](size_t i) { return places[i].image; });
  constexpr size_t grain = 32;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, order.size(), grain), [&](const auto& range) {
    Image image;
    for (size_t k = range.begin(); k < range.end(); ++k) {
      const size_t i = order[k];
      const WindowPlace& place = places[i];
      if (k == range.begin() || place.image != places[order[k - 1]].image) image = images.load(place.image);
      resizePart(image.view, {place.levelWidth, place.levelHeight},
                 {place.x, place.y, window.width, window.height}, windows[i]);
    }
  });
  return windows;
}

}  // namespace

struct NegativeMiner::Run {
  const FlatCascade& cascade;
  const WindowJudge& judge;
  const MiningRequest& request;
  const std::stop_token& stop;
  const std::function<void(const MiningProgress&)>& onProgress;
  uint64_t firstDraw = 0;
  StreamPosition limit;
  StreamPosition lastTaken;
  MinedNegatives mined;
  MiningProgress progress;
  size_t judged = 0;

  size_t missing() const { return request.count - mined.windows.size(); }
};

NegativeMiner::NegativeMiner(const NegativeStream& stream, const ImageStore& images, Scanner& scanner,
                             StreamPosition start, size_t queueLimit)
    : stream_(stream),
      images_(images),
      scanner_(scanner),
      queueLimit_(queueLimit),
      start_(start),
      nextDraw_(stream.indexOf(start)),
      scannedUpTo_(start.visit) {}

MinedNegatives NegativeMiner::mine(const FlatCascade& cascade, const MiningRequest& request,
                                   const std::stop_token& stop,
                                   const std::function<void(const MiningProgress&)>& onProgress) {
  const StreamPosition limit = stream_.positionAt(nextDraw_ + request.drawLimit);
  const WindowJudge judge(cascade, JudgeAs::trainer);
  Run run{cascade, judge, request, stop, onProgress, nextDraw_, limit, {}, {WindowSet(stream_.window())}, {}};
  run.mined.windows.reserve(request.count);
  while (run.missing() > 0) {
    throwIfStopped(stop);
    if (!queue_.empty()) {
      if (queue_.front() >= limit) break;
      takeFromQueue(run);
    } else if (scannedUpTo_ < cycleEnd()) {
      if (StreamPosition{scannedUpTo_, 0} >= limit) break;
      scanAhead(run);
    } else {
      if (nextLap_.empty()) break;
      queue_.swap(nextLap_);
    }
  }
  run.mined.exhausted = run.mined.windows.size() == 0 && request.drawLimit >= stream_.windowsPerCycle();
  if (run.missing() == 0) {
    run.mined.drawn = stream_.indexOf(run.lastTaken) + 1 - nextDraw_;
  } else {
    run.mined.drawn = run.mined.exhausted ? stream_.windowsPerCycle() : request.drawLimit;
  }
  nextDraw_ += run.mined.drawn;
  return std::move(run.mined);
}

uint64_t NegativeMiner::visitsToScan(const Run& run) const {
  const uint64_t frontier = stream_.indexOf({scannedUpTo_, 0});
  const auto drawn = static_cast<double>(frontier - std::min(frontier, run.firstDraw));
  // Draws per negative, with the expected ratio as a prior that weighs as much as one negative found.
  const double drawsEach =
      (drawn + 1 / run.request.expectedRatio) / static_cast<double>(run.mined.windows.size() + 1);
  const auto missing = static_cast<double>(run.missing());
  // A barren start says little about the rest of the stream, so the estimate may only grow step by step.
  double draws =
      1.1 * std::min(missing * drawsEach, std::max(missing / run.request.expectedRatio, 8 * drawn));

  // Many passes scanned together share their resized images, and later stages will use the surplus.
  const auto pass = static_cast<double>(stream_.windowsPerPass());
  constexpr int mostStagesAhead = 4;
  if (draws > pass / 2) draws *= std::exp2(std::min(run.request.stagesLeft, mostStagesAhead) + 1) - 1;

  const double visits = std::ceil(draws / pass * static_cast<double>(stream_.imageCount()));
  const uint64_t most = std::min(cycleEnd(), run.limit.visit + 1) - scannedUpTo_;
  return visits < static_cast<double>(most) ? static_cast<uint64_t>(visits) : most;
}

void NegativeMiner::scanAhead(Run& run) {
  const StreamSweep sweep{stream_, images_, scanner_, run.cascade, run.stop, [&](uint64_t draws) {
                            run.progress.scanned += draws;
                            if (run.onProgress) run.onProgress(run.progress);
                          }};
  for (uint64_t visits = visitsToScan(run);; visits = divideUp<uint64_t>(visits, 8)) {
    run.progress.planned = run.progress.scanned + stream_.indexOf({scannedUpTo_ + visits, 0}) -
                           stream_.indexOf({scannedUpTo_, 0});
    const auto found = sweep.run(scannedUpTo_, visits, visits == 1 ? SIZE_MAX : queueLimit_);
    if (!found) continue;
    scannedUpTo_ += visits;
    const auto fromStart = std::ranges::lower_bound(*found, start_);
    std::for_each(found->begin(), fromStart, [&](StreamPosition position) { queueForNextLap(position); });
    queue_.insert(queue_.end(), fromStart, found->end());
    return;
  }
}

void NegativeMiner::takeFromQueue(Run& run) {
  constexpr size_t smallestBatch = 256;
  const size_t likelyNeeded = run.missing() * (run.judged + 1) / (run.mined.windows.size() + 1);
  const size_t largestBatch = std::clamp<size_t>(run.request.count, 1024, WindowJudge::largestBatch);
  std::vector<WindowPlace> places(
      std::min(queue_.size(), std::clamp(likelyNeeded, smallestBatch, largestBatch)));
  run.judged += places.size();
  tbb::parallel_for(size_t{0}, places.size(), [&](size_t i) { places[i] = stream_.placeOf(queue_[i]); });
  const WindowSet windows = cutWindows(places, images_, stream_.window());
  const std::vector<uint8_t> accepted = run.judge.verdicts(windows);
  for (size_t i = 0; i < places.size() && run.missing() > 0 && queue_.front() < run.limit; ++i) {
    if (accepted[i] != 0) {
      run.mined.windows.append(windows[i]);
      if (!taken_.insert(places[i]).second) ++run.mined.repeats;
      run.lastTaken = queue_.front();
      queueForNextLap(queue_.front());
    }
    queue_.pop_front();
  }
}

void NegativeMiner::queueForNextLap(StreamPosition position) {
  nextLap_.push_back({position.visit + stream_.visitsPerCycle(), position.ordinal});
}

}  // namespace cascade
