#include "samples/windows/stream_plan.hpp"

#include <algorithm>
#include <unordered_map>

namespace cascade {
namespace {

/// A window's origin modulo the step. Runs are sought along the axis of the second member.
using Phase = std::pair<int, int>;

struct Run {
  Phase first;
  int length = 1;
};

std::vector<Run> runsOf(std::vector<Phase> phases) {
  std::ranges::sort(phases);
  std::vector<Run> runs;
  for (size_t i = 0; i < phases.size(); ++i) {
    const bool sameLine = i > 0 && phases[i].first == phases[i - 1].first;
    const int gap = sameLine ? phases[i].second - phases[i - 1].second : 2;
    if (gap == 1) ++runs.back().length;
    if (gap > 1) runs.push_back({phases[i]});
  }
  return runs;
}

/// Joins neighbouring phases, along rows and then down columns, so that scanners find windows side by side.
std::vector<ScanGrid> gridsFor(std::vector<Phase> phasesYX, Size level, Size window) {
  const Size step = streamStep(window);
  std::vector<ScanGrid> grids;
  const auto add = [&](int x, int across, int y, int down) {
    grids.push_back({axisUpTo(x, step.width, across, level.width - window.width),
                     axisUpTo(y, step.height, down, level.height - window.height)});
  };
  std::vector<Phase> aloneXY;
  for (const auto& [phase, length] : runsOf(std::move(phasesYX))) {
    if (length > 1) add(phase.second, length, phase.first, 1);
    if (length == 1) aloneXY.emplace_back(phase.second, phase.first);
  }
  for (const auto& [phase, length] : runsOf(std::move(aloneXY))) add(phase.first, 1, phase.second, length);
  return grids;
}

}  // namespace

StreamPlan::StreamPlan(Size image, Size window, uint64_t firstShift, uint32_t visitCount)
    : step_(streamStep(window)) {
  std::unordered_map<uint64_t, size_t> levelOfSize;
  std::vector<VisitLevel> visitLevels;
  for (uint32_t visit = 0; visit < visitCount; ++visit) {
    listVisitLevels(image, window, (firstShift + visit) % window.area(), visitLevels);
    for (const VisitLevel& level : visitLevels) {
      const uint64_t key = static_cast<uint64_t>(level.size.width) << 32 | level.size.height;
      const auto [known, isNew] = levelOfSize.try_emplace(key, levels_.size());
      if (isNew) {
        levels_.push_back({level.size, {}});
        uses_.emplace_back();
        pixelCount_ += level.size.area();
      }
      uses_[known->second].push_back({level, visit});
      drawCount_ += level.endOrdinal() - level.firstOrdinal;
    }
  }
  for (size_t i = 0; i < levels_.size(); ++i) {
    std::vector<Phase> phases;
    phases.reserve(uses_[i].size());
    for (const Use& use : uses_[i])
      phases.emplace_back(use.level.y % step_.height, use.level.x % step_.width);
    levels_[i].grids = gridsFor(std::move(phases), levels_[i].size, window);
  }
}

void StreamPlan::appendPositions(size_t level, int x, int y, uint64_t firstVisit, size_t imageCount,
                                 std::vector<StreamPosition>& positions) const {
  for (const auto& [drawn, visit] : uses_[level]) {
    const int right = x - drawn.x;
    const int down = y - drawn.y;
    if (right < 0 || down < 0 || right % step_.width != 0 || down % step_.height != 0) continue;
    const int column = right / step_.width;
    const int row = down / step_.height;
    if (column >= drawn.columns || row >= drawn.rows) continue;
    positions.push_back({firstVisit + visit * imageCount, drawn.firstOrdinal + row * drawn.columns + column});
  }
}

}  // namespace cascade
