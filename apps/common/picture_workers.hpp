#pragma once

#include <spdlog/spdlog.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "gpu/costs.hpp"
#include "gpu/device.hpp"
#include "samples/dataset/picture_stream.hpp"
#include "samples/io/worker_pool.hpp"

namespace cascade {

/// HOG or SURF for the pictures of one command. With `auto` they work on the CPU until it is clear that there
/// are enough pixels to repay starting a GPU. The results are the same on both.
template <class Worker>
class PictureWorkers {
 public:
  PictureWorkers(DeviceChoice choice, std::function<Worker(const BasicDevice&)> make)
      : mayMove_(choice.kind == DeviceChoice::Kind::automatic),
        first_(mayMove_ ? DeviceChoice{DeviceChoice::Kind::cpu} : choice),
        make_(std::move(make)) {}

  std::string firstDevice() const { return openDevice(first_).description(); }

  template <class Work>
  auto use(const Picture& picture, const ImageSet& set, const Work& work) {
    if (mayMove_ && !hasMoved_ && repaysStartingGpu(pixelsExpected(picture, set))) move();
    return (hasMoved_ ? *moved_ : unmoved_).use(work);
  }

 private:
  /// The entries to come are taken to be like those so far. A video's length is not known.
  double pixelsExpected(const Picture& picture, const ImageSet& set) {
    const auto seen = static_cast<double>(pixels_ += picture.pixels.total());
    return seen * std::max(1.0, static_cast<double>(set.entries.size()) / static_cast<double>(++pictures_));
  }

  void move() {
    std::call_once(moving_, [this] {
      spdlog::info("device for the rest: {}", openDevice({}).description());
      moved_ = std::make_unique<WorkerPool<Worker>>([this] { return make_(openDevice({})); });
      hasMoved_ = true;
    });
  }

  bool mayMove_;
  DeviceChoice first_;
  std::function<Worker(const BasicDevice&)> make_;
  WorkerPool<Worker> unmoved_{[this] { return make_(openDevice(first_)); }};
  std::unique_ptr<WorkerPool<Worker>> moved_;
  std::once_flag moving_;
  std::atomic<bool> hasMoved_ = false;
  std::atomic<size_t> pixels_ = 0;
  std::atomic<size_t> pictures_ = 0;
};

}  // namespace cascade
