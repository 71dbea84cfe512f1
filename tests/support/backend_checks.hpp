#pragma once

// What every device's engines must do. The CPU's tests and the GPU's run the same bodies.

#include "trainer/backend/cascade_engines.hpp"

namespace cascade::test {

/// Its hits are the windows that OpenCV's resize and pixel-by-pixel features accept.
void checkScanner(Scanner& scanner);
/// With LBP cells whose sums need more than 16 bits.
void checkScannerOnLargeCells(Scanner& scanner);
/// With a Haar value on its threshold, or one float above it.
void checkScannerAtThresholds(Scanner& scanner);

/// Its bounds hold for every feature, and the search finds what an exact look at all of them finds.
void checkScreen(FeatureScreen& screen);

/// The favourite in a range of chosen features must be the one that plain histograms give.
void checkScreenOnRanges(FeatureScreen& screen);

}  // namespace cascade::test
