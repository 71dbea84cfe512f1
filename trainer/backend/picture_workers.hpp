#pragma once

#include <atomic>
#include <mutex>

#include "samples/io/worker_pool.hpp"
#include "trainer/backend/runtime.hpp"

namespace cascade {

/// HOG or SURF objects for the threads that work on a stream of pictures. With the device `auto` they are on
/// the CPU until there are clearly enough pixels to repay starting a GPU. The results are the same on both.
template <class Worker>
class PictureWorkers {
 public:
  PictureWorkers(const Runtime& runtime, std::function<Worker(const BasicDevice&)> make)
      : runtime_(runtime), make_(std::move(make)) {}

  BasicDevice firstDevice() const { return mayMove_ ? cpuDevice() : runtime_.openDevice(); }
  void expectPictures(size_t count) { expected_ = count; }

  template <class Work>
  auto use(const cv::Mat& picture, const Work& work) {
    // The pictures to come are taken to be like those so far.
    const auto seen = static_cast<double>(pixels_ += picture.total());
    const double all =
        seen * std::max(1.0, static_cast<double>(expected_) / static_cast<double>(++pictures_));
    if (mayMove_ && !hasMoved_ && !runtime_.staysOnCpu(all)) std::call_once(moving_, [this] { move(); });
    return (hasMoved_ ? *moved_ : unmoved_).use(work);
  }

 private:
  void move() {
    runtime_.log.info("device for the rest: {}", runtime_.openDevice().description());
    moved_ = std::make_unique<WorkerPool<Worker>>([this] { return make_(runtime_.openDevice()); });
    hasMoved_ = true;
  }

  const Runtime& runtime_;
  bool mayMove_ = runtime_.staysOnCpu(0);
  std::function<Worker(const BasicDevice&)> make_;
  WorkerPool<Worker> unmoved_{[this] { return make_(firstDevice()); }};
  std::unique_ptr<WorkerPool<Worker>> moved_;
  std::once_flag moving_;
  std::atomic<bool> hasMoved_ = false;
  std::atomic<size_t> expected_ = 0, pixels_ = 0, pictures_ = 0;
};

}  // namespace cascade
