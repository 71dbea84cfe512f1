#include "trainer/model/window_judge.hpp"

#include <tbb/parallel_for.h>

#include "features/cascade/window_tables.hpp"

namespace cascade {
namespace {

/// A bit for each of the `maxLanes` windows of the table that passes the stages from `firstStage` on.
uint32_t passingWindows(const LaneCascade& cascade, int firstStage) {
  const int lanes = laneCount(false);
  uint32_t passed = 0;
  for (int first = 0; first < maxLanes; first += lanes) {
    LaneGroup group{first, first, (1U << lanes) - 1};
    if (cascade.placed.type == FeatureType::haar) cascade.normalise({&group, 1});
    for (int stage = firstStage; stage < cascade.placed.stageCount && group.alive != 0; ++stage)
      cascade.runStage(stage, {&group, 1});
    passed |= group.alive << first;
  }
  return passed;
}

}  // namespace

WindowJudge::WindowJudge(const FlatCascade& cascade, JudgeAs role)
    : role_(role), planes_(cascade.view().planes) {
  placed_.place(cascade.view(), WindowTables(cascade.view().window, planes_).layout());
}

std::vector<uint8_t> WindowJudge::verdictsOn(std::span<const uint8_t> pixels, int firstStage) const {
  const PlacedView cascade = placed_.view();
  std::vector<uint8_t> verdicts(pixels.size() / cascade.window.area());
  constexpr size_t grain = 4;
  const tbb::blocked_range<size_t> groups(0, divideUp<size_t>(verdicts.size(), maxLanes), grain);
  tbb::parallel_for(groups, [&](const auto& range) {
    WindowTables tables(cascade.window, planes_);
    float normalisers[maxLanes];
    for (size_t first = range.begin() * maxLanes; first < range.end() * maxLanes; first += maxLanes) {
      tables.load(pixels, first);
      const uint32_t passed =
          passingWindows({cascade, role_, tables.entries().data(), false, normalisers}, firstStage);
      for (size_t i = 0; i < std::min<size_t>(maxLanes, verdicts.size() - first); ++i)
        verdicts[first + i] = passed >> i & 1;
    }
  });
  return verdicts;
}

std::vector<uint8_t> WindowJudge::verdicts(const WindowSet& windows, int firstStage) const {
  return verdictsOn(windows.pixels(), firstStage);
}

WindowSet WindowJudge::accepted(const WindowSet& windows) const {
  WindowSet kept(windows.window());
  appendAccepted(windows, 0, windows.size(), kept);
  return kept;
}

void WindowJudge::appendAccepted(const WindowSet& windows, size_t first, size_t count,
                                 WindowSet& kept) const {
  for (const uint8_t passes : verdictsOn({windows[first], windows[first + count]}, 0)) {
    if (passes != 0) kept.append(windows[first]);
    ++first;
  }
}

}  // namespace cascade
