#pragma once

#include <chrono>

#include "trainer/interface/events.hpp"

namespace cascade {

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
