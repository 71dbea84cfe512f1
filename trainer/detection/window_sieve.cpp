#include "trainer/detection/window_sieve.hpp"

namespace cascade {

PlacedView CpuCascade::placedIn(IntegralLayout layout, int dealtPitch) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, isNew] = placed_.try_emplace({layout.x, layout.y, dealtPitch});
  if (isNew) entry->second.place(view, layout, dealtPitch);
  return entry->second.view();
}

void WindowSieve::start(CpuCascade& cascade, const Level& level) {
  cascade_ = &cascade;
  const TableForm form{cascade.view.planes, cascade.isNarrow, level.isDealt};
  const Size window = level.isTransposed ? cascade.view.window.transposed() : cascade.view.window;
  lanes_ = laneCount(form.isNarrow);
  band_.start(level.source, level.size, form, window.height);
  gather_.start(band_, form, window, lanes_);
  const auto placedIn = [&](IntegralLayout layout, int pitch) {
    return cascade.placedIn(level.isTransposed ? layout.transposed() : layout, level.isDealt ? pitch : 0);
  };
  inBand_ = {placedIn(band_.layout(), band_.pitch()), cascade.role, nullptr, form.isNarrow};
  inGathered_ = placedIn(gather_.layout(), gather_.pitch());
}

void WindowSieve::startBand(int firstRow, int lastRow) {
  inBand_.table = band_.rows(firstRow, lastRow);
  firstRow_ = firstRow;
  entries_.clear();
  alive_.clear();
  liveRuns_.clear();
}

void WindowSieve::addRun(int number, int y, uint64_t windows) {
  liveRuns_.push_back(static_cast<int32_t>(alive_.size()));
  entries_.push_back(static_cast<int32_t>(band_.layout().at(number * runLength, y - firstRow_)));
  alive_.push_back(windows);
}

void WindowSieve::coverWithGroups() {
  groups_.resize(std::max(groups_.size(), liveRuns_.size() * runLength / lanes_));
  const uint64_t allLanes = (uint64_t{1} << lanes_) - 1;
  LaneGroup* group = groups_.data();
  size_t kept = 0;
  for (const int32_t run : liveRuns_) {
    liveRuns_[kept] = run;
    kept += alive_[run] != 0 ? 1 : 0;
  }
  liveRuns_.resize(kept);
  for (const int32_t run : liveRuns_) {
    for (uint64_t rest = alive_[run]; rest != 0;) {
      const int first = std::countr_zero(rest);
      *group++ = {entries_[run] + first, run * runLength + first,
                  static_cast<uint32_t>(rest >> first & allLanes)};
      rest &= ~(allLanes << first);
    }
  }
  groupCount_ = group - groups_.data();
}

void WindowSieve::keepAliveOfGroups() {
  for (const int32_t run : liveRuns_) alive_[run] = 0;
  for (const LaneGroup& group : std::span(groups_).first(groupCount_)) {
    const auto window = static_cast<uint32_t>(group.window);
    alive_[window / runLength] |= uint64_t{group.alive} << window % runLength;
  }
}

void WindowSieve::normalise() {
  if (cascade_->view.type != FeatureType::haar) return;
  normalisers_.resize(std::max(normalisers_.size(), alive_.size() * runLength + maxLanes));
  inBand_.normalisers = normalisers_.data();
  coverWithGroups();
  inBand_.normalise(std::span(groups_).first(groupCount_));
  keepAliveOfGroups();
}

bool WindowSieve::repaysGathering(const PlacedStage& stage) const {
  // Measured: so many pieces of a window are gathered in the time that a vector takes for one node.
  const size_t piecesPerNode = cascade_->view.type == FeatureType::lbp ? 16 : 8;
  const size_t nodes = stage.endNode - stage.firstNode;
  const size_t gathering = gather_.pieceCount() / piecesPerNode;
  if (gathering >= nodes) return false;
  size_t windows = 0;
  for (const int32_t run : liveRuns_) windows += std::popcount(alive_[run]);
  return divideUp<size_t>(windows, lanes_) * (lanes_ * gathering + nodes) < groupCount_ * nodes;
}

void WindowSieve::runGathered(int stage, int32_t* sums) {
  windows_.clear();
  for (const int32_t run : liveRuns_)
    forEachBit(alive_[run], [&](int bit) { windows_.push_back(run * runLength + bit); });
  for (size_t first = 0; first < windows_.size(); first += lanes_) {
    const std::span windows =
        std::span(windows_).subspan(first, std::min<size_t>(lanes_, windows_.size() - first));
    int32_t starts[2 * maxLanes] = {};
    float normalisers[maxLanes] = {};
    int32_t ownSums[2 * maxLanes];
    for (size_t i = 0; i < windows.size(); ++i) {
      starts[i] = entries_[windows[i] / runLength] + windows[i] % runLength;
      if (inBand_.normalisers != nullptr) normalisers[i] = normalisers_[windows[i]];
    }
    const auto all = static_cast<uint32_t>((uint64_t{1} << windows.size()) - 1);
    LaneGroup group{0, 0, all};
    const LaneCascade gathered{inGathered_, inBand_.role, gather_.copy(inBand_.table, starts),
                               inBand_.isNarrow, normalisers};
    gathered.runStage(stage, {&group, 1}, sums != nullptr ? ownSums : nullptr);
    forEachBit(all & ~group.alive,
               [&](int i) { alive_[windows[i] / runLength] ^= uint64_t{1} << windows[i] % runLength; });
    if (sums != nullptr) forEachBit(group.alive, [&](int i) { sums[windows[i]] = ownSums[i]; });
  }
}

bool WindowSieve::runStage(int stage) {
  coverWithGroups();
  if (groupCount_ == 0) return false;
  int32_t* sums = nullptr;
  if (inBand_.role == JudgeAs::detector && stage + 1 == cascade_->view.stageCount) {
    sums_.resize(std::max(sums_.size(), alive_.size() * runLength));
    sums = sums_.data();
  }
  if (repaysGathering(inBand_.placed.stages[stage])) {
    runGathered(stage, sums);
  } else {
    inBand_.runStage(stage, std::span(groups_).first(groupCount_), sums);
    keepAliveOfGroups();
  }
  return true;
}

float WindowSieve::margin(size_t run, int bit) const {
  return inBand_.placed.stages[cascade_->view.stageCount - 1].margin(sums_[run * runLength + bit]);
}

}  // namespace cascade
