#include "gpu/yielding_backend.hpp"

#include <mutex>

#include "gpu/runtime/gpus.hpp"

namespace cascade {
namespace {

class Succession {
 public:
  explicit Succession(NextBackend next) : next_(std::move(next)) {}

  std::shared_ptr<Backend> current() {
    const std::scoped_lock lock(mutex_);
    if (!current_) current_ = std::make_shared<Backend>(next_());
    return current_;
  }

  auto run(const auto& work) {
    for (;;) {
      const std::shared_ptr<Backend> backend = current();
      try {
        return work(backend);
      } catch (const CudaOutOfMemory&) {
        // Several threads may meet the same shortage.
        const std::scoped_lock lock(mutex_);
        if (current_ == backend) current_.reset();
      }
    }
  }

 private:
  NextBackend next_;
  std::mutex mutex_;
  std::shared_ptr<Backend> current_;
};

using SharedBackend = std::shared_ptr<Backend>;

class YieldingScanner final : public Scanner {
 public:
  explicit YieldingScanner(std::shared_ptr<Succession> backends) : backends_(std::move(backends)) {}

  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    return backends_->run(
        [&](const SharedBackend& backend) { return backend->scanner->scan(cascade, jobs, hitLimit, stop); });
  }

 private:
  std::shared_ptr<Succession> backends_;
};

class YieldingScreen final : public FeatureScreen {
 public:
  explicit YieldingScreen(std::shared_ptr<Succession> backends) : backends_(std::move(backends)) {}

  void limitHostMemory(size_t bytes) override { hostBytes_ = bytes; }

  void load(const SampleTables& tables, const std::stop_token& stop) override {
    tables_ = &tables;
    loadedOn_.reset();
    backends_->run([&](const SharedBackend& backend) { loaded(backend, stop); });
  }

  int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
    return backends_->run(
        [&](const SharedBackend& backend) { return loaded(backend, stop).survey(weights, range, stop); });
  }

  /// It follows a survey at once, and takes no memory on the device.
  std::vector<FeatureBound> shortlist(float floor) override {
    return backends_->current()->screen->shortlist(floor);
  }

 private:
  FeatureScreen& loaded(const SharedBackend& backend, const std::stop_token& stop) {
    if (loadedOn_.lock() != backend) {
      backend->screen->limitHostMemory(hostBytes_);
      backend->screen->load(*tables_, stop);
      loadedOn_ = backend;
    }
    return *backend->screen;
  }

  std::shared_ptr<Succession> backends_;
  size_t hostBytes_ = SIZE_MAX;
  const SampleTables* tables_ = nullptr;
  std::weak_ptr<Backend> loadedOn_;
};

class YieldingDetector final : public Detector {
 public:
  YieldingDetector(std::shared_ptr<Succession> backends, FlatCascade cascade)
      : backends_(std::move(backends)), cascade_(std::move(cascade)) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
    return backends_->run([&](const SharedBackend& backend) {
      try {
        return detectorOn(backend)->detect(image, plan, detail);
      } catch (const CudaOutOfMemory&) {
        // Before the next back end looks at how much is free.
        const std::scoped_lock lock(mutex_);
        if (madeOn_.lock() == backend) detector_.reset();
        throw;
      }
    });
  }

 private:
  std::shared_ptr<Detector> detectorOn(const SharedBackend& backend) {
    const std::scoped_lock lock(mutex_);
    if (!detector_ || madeOn_.lock() != backend) {
      detector_.reset();
      detector_ = backend->makeDetector(cascade_);
      madeOn_ = backend;
    }
    return detector_;
  }

  std::shared_ptr<Succession> backends_;
  FlatCascade cascade_;
  std::mutex mutex_;
  std::shared_ptr<Detector> detector_;
  std::weak_ptr<Backend> madeOn_;
};

}  // namespace

Backend makeYieldingBackend(NextBackend next) {
  const auto backends = std::make_shared<Succession>(std::move(next));
  const SharedBackend first = backends->current();
  return {first->description,
          std::make_unique<YieldingScanner>(backends),
          std::make_unique<YieldingScreen>(backends),
          [backends](const FlatCascade& cascade) {
            return std::make_unique<YieldingDetector>(backends, cascade);
          },
          first->isGpu,
          first->gpuBytes,
          first->sharedBytes,
          [backends] {
            backends->current()->scanner.reset();
            backends->current()->screen.reset();
          }};
}

}  // namespace cascade
