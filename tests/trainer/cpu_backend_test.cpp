#include "tests/support/backend_checks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

TEST_CASE("The CPU scanner finds what brute force finds", "[long]") {
  forEachInstructionSet([] {
    checkScanner(*makeCpuEngines().scanner);
    checkScannerOnLargeCells(*makeCpuEngines().scanner);
  });
}

TEST_CASE("The CPU scanner is exact at a threshold") {
  forEachInstructionSet([] { checkScannerAtThresholds(*makeCpuEngines().scanner); });
}

TEST_CASE("The CPU screen never loses the best split") {
  forEachInstructionSet([] { checkScreen(*makeCpuEngines().screen); });
}

TEST_CASE("The CPU screen works with little or no memory for features", "[long]") {
  for (const size_t budget : {0, 300'000}) checkScreen(*makeCpuEngines(budget).screen);
}

TEST_CASE("The CPU screen favours the right one of some features") {
  forEachInstructionSet([] { checkScreenOnRanges(*makeCpuEngines().screen); });
  for (const size_t budget : {0, 200'000}) checkScreenOnRanges(*makeCpuEngines(budget).screen);
}

}  // namespace cascade::test
