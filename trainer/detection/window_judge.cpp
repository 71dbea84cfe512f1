#include "trainer/detection/window_judge.hpp"

#include <tbb/parallel_for.h>

#include "features/vector_instructions.hpp"
#include "trainer/detection/detection_row.hpp"

namespace cascade {

WindowJudge::WindowJudge(const FlatCascade& cascade)
    : layout_(rowLayout(cascade.view().window.width + 1, cascade.view().planes, maxLanes)) {
  placed_.place(cascade.view(), layout_);
}

std::vector<uint8_t> WindowJudge::verdicts(const WindowSet& windows, int firstStage) const {
  std::vector<uint8_t> verdicts(windows.size());
  const Size window = windows.window();
  const PlacedView cascade = placed_.view();
  constexpr size_t grain = 4;
  const tbb::blocked_range<size_t> groups(0, divideUp<size_t>(windows.size(), maxLanes), grain);
  tbb::parallel_for(groups, [&](const auto& range) {
    std::vector<uint32_t> table(layout_.at(0, window.height + 1));
    for (size_t first = range.begin() * maxLanes; first < range.end() * maxLanes; first += maxLanes) {
      const auto count = static_cast<int>(std::min<size_t>(maxLanes, windows.size() - first));
      for (int i = 0; i < count; ++i) integrateWindow(windows[first + i], window, table.data() + i, layout_);
      const uint32_t passed = passingWindows(cascade, table.data(), count, firstStage);
      for (int i = 0; i < count; ++i) verdicts[first + i] = passed >> i & 1;
    }
  });
  return verdicts;
}

WindowSet WindowJudge::accepted(const WindowSet& windows) const {
  WindowSet kept(windows.window());
  for (size_t i = 0; const uint8_t passes : verdicts(windows)) {
    if (passes != 0) kept.append(windows[i]);
    ++i;
  }
  return kept;
}

}  // namespace cascade
