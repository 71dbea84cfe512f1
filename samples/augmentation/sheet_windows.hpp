#pragma once

#include "samples/augmentation/sheets.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

enum class Keep : uint8_t { all, negatives };

/// Cuts out `count` of the detector's windows in the sheets from `first` up to `end`, all equally likely.
/// With `Keep::negatives`, those on objects are then dropped. On all threads.
WindowSet drawWindows(const Sheets& sheets, size_t first, size_t end, size_t count, const Random& stream,
                      Keep keep);

}  // namespace cascade
