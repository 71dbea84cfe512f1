#pragma once

#include <tbb/concurrent_queue.h>

#include <functional>
#include <memory>

namespace cascade {

/// Objects that serve one task at a time, made as they are needed. One for each thread would not do: a thread
/// that waits inside a task may start another.
template <class Worker>
class WorkerPool {
 public:
  explicit WorkerPool(std::function<Worker()> make) : make_(std::move(make)) { idle_.push(made()); }

  template <class Work>
  auto use(const Work& work) {
    std::unique_ptr<Worker> worker;
    if (!idle_.try_pop(worker)) worker = made();
    auto result = work(*worker);
    idle_.push(std::move(worker));
    return result;
  }

 private:
  std::unique_ptr<Worker> made() const { return std::make_unique<Worker>(make_()); }

  std::function<Worker()> make_;
  tbb::concurrent_queue<std::unique_ptr<Worker>> idle_;
};

}  // namespace cascade
