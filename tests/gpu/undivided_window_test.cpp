#include "gpu/cascade/undivided_window.hpp"

#include <opencv2/core.hpp>

#include "tests/support/catch.hpp"

namespace cascade::test {

TEST_CASE("A product decides as the trainer's division does, or comes within the tolerance") {
  cv::RNG random(6);
  const auto moved = [&](float value, int most) {
    const int steps = random.uniform(-most, most + 1);
    for (int i = 0; i < std::abs(steps); ++i) value = std::nextafter(value, steps < 0 ? -1e30F : 1e30F);
    return value;
  };
  int wrong = 0;
  int sure = 0;
  constexpr int rounds = 50'000;
  for (int round = 0; round < rounds; ++round) {
    const std::array<uint32_t, 2> table{0, static_cast<uint32_t>(random.uniform(-100'000, 100'000))};
    const float normaliser = TrainingRules::normaliser(random.uniform(1., 1e5));
    HaarTest test{{{1, 0, 0, 0}}, {1, 0, 0}};
    test.threshold = moved(TrainingRules::value(haarSum(test, table.data()), normaliser), 40);
    const UndividedWindow<const uint32_t*> window{&test, table.data(), moved(1 / normaliser, 4)};
    const bool left = window.goesLeft(0);
    if (window.closest <= toleranceFor(test.threshold)) continue;
    ++sure;
    if (left != HaarWindow<TrainingRules>{&test, table.data(), normaliser}.goesLeft(0)) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(sure > rounds / 2);
}

}  // namespace cascade::test
