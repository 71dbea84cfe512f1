#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace cascade {

/// What random numbers are drawn for. Each use has streams of its own.
enum class Draw : uint8_t {
  holdOut,
  positives,
  thresholds,
  sheets,
  windows,
  ranks,
  features,
  rows,
  scenes,
  textures,
  placement,
  hog,
  cost,
  refiner,
};

/// A counter-based random generator, on SplitMix64's mixer. A stream is named by numbers, so results do not
/// depend on threads. The standard library's distributions are avoided, since they differ between vendors.
class Random {
 public:
  Random(uint64_t seed, Draw use) : key_(mixed(mixed(seed + step) + static_cast<uint64_t>(use))) {}

  /// The independent substream with this number.
  Random operator[](uint64_t number) const { return Random(mixed(~key_ + number * step)); }

  uint64_t at(uint64_t counter) const { return mixed(key_ + counter * step); }
  uint64_t next() { return at(++counter_); }
  uint64_t below(uint64_t count) { return next() % count; }
  /// Uniform from 0 up to 1.
  float share() { return static_cast<float>(next() >> 40) * 0x1p-24F; }
  bool chance(double probability) { return share() < probability; }
  /// Uniform from −reach to reach.
  float within(double reach) { return static_cast<float>(reach) * (2 * share() - 1); }
  /// Triangular from −reach to reach, with its peak at 0.
  float mostlyNear(double reach) {
    const float first = share();
    return static_cast<float>(reach) * (first - share());
  }

  /// The numbers below `count`, in a random order.
  std::vector<std::size_t> order(std::size_t count) {
    std::vector<std::size_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (std::size_t i = count; i > 1; --i) std::swap(numbers[i - 1], numbers[below(i)]);
    return numbers;
  }

 private:
  static constexpr uint64_t step = 0x9e3779b97f4a7c15;

  explicit Random(uint64_t key) : key_(key) {}

  static uint64_t mixed(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  uint64_t key_;
  uint64_t counter_ = 0;
};

}  // namespace cascade
