#include "gpu/fallback_engines.hpp"

#include <mutex>

#include "gpu/runtime/gpus.hpp"

namespace cascade {
namespace {

using SharedEngines = std::shared_ptr<CascadeEngines>;

class EngineChain {
 public:
  explicit EngineChain(NextEngines next) : next_(std::move(next)) {}

  SharedEngines current() {
    const std::scoped_lock lock(mutex_);
    if (!current_) current_ = std::make_shared<CascadeEngines>(next_());
    return current_;
  }

  auto run(const auto& work) {
    for (;;) {
      const SharedEngines engines = current();
      try {
        return work(engines);
      } catch (const CudaOutOfMemory&) {
        // Several threads may meet the same shortage.
        const std::scoped_lock lock(mutex_);
        if (current_ == engines) current_.reset();
      }
    }
  }

 private:
  NextEngines next_;
  std::mutex mutex_;
  SharedEngines current_;
};

class FallbackScanner final : public Scanner {
 public:
  explicit FallbackScanner(std::shared_ptr<EngineChain> chain) : chain_(std::move(chain)) {}

  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    return chain_->run(
        [&](const SharedEngines& engines) { return engines->scanner->scan(cascade, jobs, hitLimit, stop); });
  }

 private:
  std::shared_ptr<EngineChain> chain_;
};

class FallbackScreen final : public FeatureScreen {
 public:
  explicit FallbackScreen(std::shared_ptr<EngineChain> chain) : chain_(std::move(chain)) {}

  void limitHostMemory(size_t bytes) override { hostBytes_ = bytes; }

  void load(const SampleTables& tables, const std::stop_token& stop) override {
    tables_ = &tables;
    loadedOn_.reset();
    chain_->run([&](const SharedEngines& engines) { loaded(engines, stop); });
  }

  int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
    return chain_->run(
        [&](const SharedEngines& engines) { return loaded(engines, stop).survey(weights, range, stop); });
  }

  /// Needs no fallback, since it follows a survey at once and allocates no GPU memory.
  std::vector<FeatureBound> shortlist(float floor) override {
    return chain_->current()->screen->shortlist(floor);
  }

 private:
  FeatureScreen& loaded(const SharedEngines& engines, const std::stop_token& stop) {
    if (loadedOn_.lock() != engines) {
      engines->screen->limitHostMemory(hostBytes_);
      engines->screen->load(*tables_, stop);
      loadedOn_ = engines;
    }
    return *engines->screen;
  }

  std::shared_ptr<EngineChain> chain_;
  size_t hostBytes_ = SIZE_MAX;
  const SampleTables* tables_ = nullptr;
  std::weak_ptr<CascadeEngines> loadedOn_;
};

class FallbackDetector final : public WindowDetector {
 public:
  FallbackDetector(std::shared_ptr<EngineChain> chain, FlatCascade cascade)
      : chain_(std::move(chain)), cascade_(std::move(cascade)) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
    return chain_->run([&](const SharedEngines& engines) {
      try {
        return detectorOn(engines)->detect(image, plan, detail);
      } catch (const CudaOutOfMemory&) {
        // Free the detector's memory before the next engines measure how much is free.
        const std::scoped_lock lock(mutex_);
        if (madeOn_.lock() == engines) detector_.reset();
        throw;
      }
    });
  }

 private:
  std::shared_ptr<WindowDetector> detectorOn(const SharedEngines& engines) {
    const std::scoped_lock lock(mutex_);
    if (!detector_ || madeOn_.lock() != engines) {
      detector_.reset();
      detector_ = engines->makeDetector(cascade_);
      madeOn_ = engines;
    }
    return detector_;
  }

  std::shared_ptr<EngineChain> chain_;
  FlatCascade cascade_;
  std::mutex mutex_;
  std::shared_ptr<WindowDetector> detector_;
  std::weak_ptr<CascadeEngines> madeOn_;
};

}  // namespace

CascadeEngines withFallbacks(NextEngines next) {
  const auto chain = std::make_shared<EngineChain>(std::move(next));
  const SharedEngines first = chain->current();
  return {first->description,
          std::make_unique<FallbackScanner>(chain),
          std::make_unique<FallbackScreen>(chain),
          [chain](const FlatCascade& cascade) { return std::make_unique<FallbackDetector>(chain, cascade); },
          first->isGpu,
          first->gpuBytes,
          first->sharedBytes,
          [chain] {
            chain->current()->scanner.reset();
            chain->current()->screen.reset();
          },
          [chain](const auto& work) {
            chain->run([&](const SharedEngines& engines) { engines->withNetworks(work); });
          }};
}

}  // namespace cascade
