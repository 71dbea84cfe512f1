#include "features/base/opencv_view.hpp"
#include "features/hog/hog_engine.hpp"
#include "gpu/features/cuda_queue.cuh"
#include "gpu/features/hog_kernels.cuh"

namespace cascade {
namespace {

class CudaHog final : public HogEngine {
 public:
  CudaHog(CudaQueue& queue, const HogPlan& plan)
      : queue_(queue),
        plan_(plan),
        weights_(queue.uploadAsync<float>(plan.model.weights)),
        tapStarts_(queue.uploadAsync<int>(plan.tapStarts)) {}

  void describeAsync(const HogBatch& batch, const std::vector<cv::Mat>& descriptors) override {
    uploadImages(batch);
    for (const cv::Mat& rows : descriptors)
      results_.push_back(
          {rows.empty() || queue_.holds(rows) ? rows : forCall_.takeImage(rows.size(), CV_32F), rows});
    forEachPart(batch, 1, [&](PlacedFields fields, uint32_t blocks) {
      queue_.stream().launch(gatherDescriptors, blocks, hogThreads, fields, plan_.rules.blockValues,
                             plan_.blocksInWindow);
    });
    forCall_.deliverAsync(results_);
    results_.clear();
  }

  void scoreAsync(const HogBatch& batch, double threshold) override {
    uploadImages(batch);
    size_t windows = 0;
    for (const HogField& field : batch.fields) windows += field.windows.area();
    found_ = forCall_.take<HitCount>(1 + windows);
    throwOnError(cudaMemsetAsync(found_, 0, sizeof(HitCount), queue_.stream().get()), "clearing memory");
    forEachPart(batch, lanesPerWarp, [&](PlacedFields fields, uint32_t blocks) {
      queue_.stream().launch(scoreWindows, blocks, scoringWarps * lanesPerWarp, fields,
                             plan_.scorer(weights_.get()), threshold, found_);
    });
    deliverHitsAsync();
  }

  std::vector<HogHit> takeHits() override {
    queue_.stream().activate();
    queue_.wait();
    if (const size_t count = delivered()->count; count > room_) {
      delivered_.reset();
      room_ = count + count / 2;
      deliverHitsAsync();
      queue_.wait();
    }
    return {delivered()->hits(), delivered()->hits() + delivered()->count};
  }

 private:
  /// How many thread blocks each kernel needs for the fields so far.
  struct Launches {
    BlockCount resizing, voting, summing, normalising, ofWindows;
  };

  void uploadImages(const HogBatch& batch) {
    forCall_.reset();
    results_.clear();
    images_ = batch.images;
    forCall_.moveToGpuAsync(images_);
  }

  HitCount* delivered() const { return static_cast<HitCount*>(delivered_.get()); }

  void deliverHitsAsync() {
    if (!delivered_) delivered_ = queue_.allocateBytes((1 + room_) * sizeof(HogHit), Memory::pinned);
    constexpr int blocksThatFillTheBus = 16;
    queue_.stream().launch(deliverHits, blocksThatFillTheBus, hogThreads, found_, delivered(), room_);
  }

  /// As many threads as have room for their histograms in 48 KiB of shared memory.
  int summingThreads() const { return plan_.rules.bins <= 64 ? hogThreads : lanesPerWarp; }

  PlacedField place(const HogField& field, int windowsPerBlock, Launches& launches) {
    PlacedField placed;
    placed.field = field;
    placed.source = placed.level = asRaster(images_[field.image]);
    if (!results_.empty()) placed.descriptors = asRaster(results_[field.image].source);
    const bool isResized = field.level != placed.source.size;
    if (isResized) {
      placed.level = asRaster(
          forPart_.takeImage({field.level.width, field.level.height}, CV_8UC(placed.source.channels)));
      placed.resizeStepX = resizeStep(placed.source.size.width, field.level.width);
      placed.resizeStepY = resizeStep(placed.source.size.height, field.level.height);
    }
    const size_t votes = placed.voteAt(0, field.region.height);
    placed.shares = forPart_.take<float2>(votes);
    placed.bins = forPart_.take<uint8_t>(votes);
    placed.blocks = forPart_.take<float>(field.blocks.area() * plan_.rules.blockValues);
    placed.firstResizing = launches.resizing.add(isResized ? field.level.area() : 0, hogThreads);
    placed.firstVoting =
        launches.voting.add(Size{field.region.width, field.region.height}.area(), hogThreads);
    placed.firstSumming = launches.summing.add(
        roundUp<size_t>(field.blocks.area(), summingThreads()) * (plan_.tapStarts.size() - 1),
        summingThreads());
    placed.firstNormalising = launches.normalising.add(field.blocks.area(), hogThreads);
    placed.firstOfWindows = launches.ofWindows.add(field.windows.area(), windowsPerBlock);
    return placed;
  }

  const CellTap* tapsDealtBy(int step) {
    if (step != dealtBy_) {
      std::vector<CellTap> taps = plan_.taps;
      for (CellTap& tap : taps) tap = {tap.x / step, tap.y * step + tap.x % step, tap.weight};
      taps_ = queue_.uploadAsync<CellTap>(taps);
      dealtBy_ = step;
    }
    return taps_.get();
  }

  /// Queues the normalised blocks for one part of the batch at a time, and lets `finish` queue their use.
  template <class Finish>
  void forEachPart(const HogBatch& batch, int windowsPerBlock, const Finish& finish) {
    constexpr size_t bytesThatFillAnyGpu = 256 << 20;
    const CudaStream& stream = queue_.stream();
    for (size_t next = 0; next < batch.fields.size();) {
      forPart_.reset();
      placed_.clear();
      Launches launches;
      int step = dealtBy_;  // one for all the fields of a call that have blocks
      for (; next < batch.fields.size() && forPart_.bytesTaken() < bytesThatFillAnyGpu; ++next) {
        const HogField& field = batch.fields[next];
        placed_.push_back(place(field, windowsPerBlock, launches));
        placed_.back().number = static_cast<int>(next);
        if (field.blocks.area() > 0) step = field.step.width;
      }
      const PlacedFields fields{forPart_.uploadAsync(placed_), static_cast<int>(placed_.size())};
      stream.launch(resizeLevels, launches.resizing.total, hogThreads, fields);
      stream.launch(castVotes, launches.voting.total, hogThreads, fields, plan_.rules);
      stream.launchWithSharedMemory(sumCells, launches.summing.total, summingThreads(),
                                    sizeof(float) * plan_.rules.bins * summingThreads(), fields, plan_.rules,
                                    tapsDealtBy(step), tapStarts_.get());
      stream.launch(normaliseBlocks, launches.normalising.total, hogThreads, fields, plan_.rules);
      finish(fields, launches.ofWindows.total);
    }
    images_.clear();
  }

  CudaQueue& queue_;
  const HogPlan& plan_;
  std::shared_ptr<const float> weights_;
  std::shared_ptr<const int> tapStarts_;
  std::shared_ptr<const CellTap> taps_;
  int dealtBy_ = 0;
  Scratch forCall_{queue_};
  Scratch forPart_{queue_};
  std::vector<cv::Mat> images_;
  std::vector<ImageCopy> results_;
  std::vector<PlacedField> placed_;
  HitCount* found_ = nullptr;
  std::shared_ptr<void> delivered_;
  size_t room_ = 65535;  ///< for delivered hits; a call that has more waits again, and leaves more room
};

}  // namespace

std::unique_ptr<HogEngine> makeCudaHog(CudaQueue& queue, const HogPlan& plan) {
  return std::make_unique<CudaHog>(queue, plan);
}

}  // namespace cascade
