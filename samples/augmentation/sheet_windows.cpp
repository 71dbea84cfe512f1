#include "samples/augmentation/sheet_windows.hpp"

#include <tbb/parallel_for.h>

namespace cascade {

WindowSet drawWindows(const Sheets& sheets, size_t first, size_t end, size_t count, const Random& stream,
                      Keep keep) {
  const Size window = sheets.window();
  const uint64_t firstWindow = sheets.windowsBefore(first);
  std::vector<std::vector<std::pair<size_t, uint64_t>>> wanted(end - first);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t number = firstWindow + stream.at(i) % (sheets.windowsBefore(end) - firstWindow);
    const size_t sheet = sheets.sheetWith(number);
    wanted[sheet - first].emplace_back(i, number - sheets.windowsBefore(sheet));
  }
  WindowSet drawn(window, count);
  std::vector<uint8_t> isKept(count);
  tbb::parallel_for(first, end, [&](size_t sheet) {
    if (wanted[sheet - first].empty()) return;
    const Image image = sheets.draw(sheet);
    const DetectionPlan plan = detectionPlan(image.view.size, window, {});
    for (const auto& [slot, number] : wanted[sheet - first]) {
      if (keep == Keep::negatives && !sheets.isBackground(sheet, plan.boxOf(number))) continue;
      plan.cutWindow(image.view, number, window, drawn[slot]);
      isKept[slot] = 1;
    }
  });
  if (std::ranges::count(isKept, 0) == 0) return drawn;
  WindowSet kept(window);
  kept.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    if (isKept[i] != 0) kept.append(drawn[i]);
  }
  return kept;
}

}  // namespace cascade
