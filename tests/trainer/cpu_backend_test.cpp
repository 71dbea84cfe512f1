#include "tests/support/backend_checks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

TEST_CASE("The CPU scanner finds what brute force finds", "[long]") {
  forEachInstructionSet([] { checkScanner(*makeCpuBackend().scanner); });
}

TEST_CASE("The CPU scanner is exact at a threshold") {
  forEachInstructionSet([] { checkScannerAtThresholds(*makeCpuBackend().scanner); });
}

TEST_CASE("The CPU screen never loses the best split") {
  forEachInstructionSet([] { checkScreen(*makeCpuBackend().screen); });
}

TEST_CASE("The CPU screen works with little or no memory for features", "[long]") {
  for (const size_t budget : {0, 300'000}) checkScreen(*makeCpuBackend(budget).screen);
}

TEST_CASE("The CPU screen favours the right one of some features") {
  forEachInstructionSet([] { checkScreenOnRanges(*makeCpuBackend().screen); });
  for (const size_t budget : {0, 200'000}) checkScreenOnRanges(*makeCpuBackend(budget).screen);
}

}  // namespace cascade::test
