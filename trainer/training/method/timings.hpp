#pragma once

#include <chrono>

#include "trainer/training/method/events.hpp"

namespace cascade {

/// Wall time by kind of work.
struct Timings {
  Seconds decoding{};
  Seconds mining{};
  Seconds evaluation{};
  Seconds search{};
  Seconds saving{};
};

class Stopwatch {
 public:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Runs `work`, and adds the time that it takes to `total`.
template <class Work>
decltype(auto) timed(Seconds& total, Work work) {
  struct AddOnExit {
    Seconds& sum;
    Stopwatch watch;
    ~AddOnExit() { sum += watch.elapsed(); }
  };
  const AddOnExit add{total, {}};
  return work();
}

}  // namespace cascade
