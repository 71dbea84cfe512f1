#include "trainer/boosting/cpu_screen.hpp"

#include <sys/mman.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

#include "samples/errors.hpp"
#include "samples/interruption.hpp"
#include "trainer/boosting/histogram_gains.hpp"

namespace cascade {
namespace {

/// Memory that is not cleared by us, in huge pages where the system allows: faulting in a gigabyte of small
/// ones takes longer than filling it.
class LargeBuffer {
 public:
  uint8_t* data() const { return bytes_.get(); }

  void reserve(size_t size) {
    if (size <= bytes_.get_deleter().size) return;
    bytes_ = {};
    void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw Error("out of memory: the features need {} MiB", size >> 20);
    madvise(mapped, size, MADV_HUGEPAGE);
    bytes_ = {static_cast<uint8_t*>(mapped), Unmap{size}};
  }

 private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t* bytes) const { munmap(bytes, size); }
  };

  std::unique_ptr<uint8_t, Unmap> bytes_;
};

class CpuScreen final : public FeatureScreen {
 public:
  explicit CpuScreen(size_t budgetBytes) : budgetBytes_(budgetBytes) {}

  void limitHostMemory(size_t bytes) override { budgetBytes_ = std::min(budgetBytes_, bytes); }

  void load(const SampleTables& tables, const std::stop_token& stop) override {
    tables_ = &tables;
    gains_.resize(roundUp(tables.featureCount(), slabSize));
    keptSlabs_ = std::min(slabCount(), budgetBytes_ / slabBytes());
    codes_.reserve(keptSlabs_ * slabBytes());
    tbb::parallel_for(size_t{0}, keptSlabs_, [&](size_t slab) {
      throwIfStopped(stop);
      encodeSlab(slab, codes_.data() + slab * slabBytes());
    });
  }

  int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
    ScreenWeights located = weights;
    for (WeightedSample& row : located.rows) row.sample = codeOffset(row.sample);
    const size_t end = std::min(range.end, tables_->featureCount());
    const bool isShort = end - range.first <= 16 * slabSize;
    tbb::parallel_for(range.first / slabSize, divideUp(end, slabSize), [&](size_t slab) {
      throwIfStopped(stop);
      const uint8_t* codes = codesOf(slab);
      const auto surveyGroup = [&](size_t group) {
        const size_t first = group * featuresPerGroup;
        groupGains(tables_->pool().params().type, codes + first * tables_->paddedCount(), located,
                   &gains_[slab * slabSize + first]);
      };
      const size_t groups = divideUp<size_t>(featuresIn(slab), featuresPerGroup);
      // A few slabs would leave threads idle. One in a thread's scratch cannot be shared.
      if (isShort && slab < keptSlabs_) return tbb::parallel_for(size_t{0}, groups, surveyGroup);
      for (size_t group = 0; group < groups; ++group) surveyGroup(group);
    });
    const auto features = std::span(gains_).first(end).subspan(range.first);
    return static_cast<int32_t>(&*std::ranges::max_element(features, {}, &GainRange::likely) - gains_.data());
  }

  std::vector<FeatureBound> shortlist(float floor) override {
    std::vector<FeatureBound> listed;
    for (int32_t i = 0, count = static_cast<int32_t>(tables_->featureCount()); i < count; ++i) {
      if (gains_[i].bound >= floor) listed.push_back({i, gains_[i].bound});
    }
    return listed;
  }

 private:
  /// Features that are evaluated together, on one block of samples after another.
  static constexpr size_t slabSize = FeatureRange::granule;

  size_t slabCount() const { return gains_.size() / slabSize; }
  size_t slabBytes() const { return slabSize * tables_->paddedCount(); }
  size_t featuresIn(size_t slab) const {
    return std::min(slabSize, tables_->featureCount() - slab * slabSize);
  }

  const uint8_t* codesOf(size_t slab) {
    if (slab < keptSlabs_) return codes_.data() + slab * slabBytes();
    LargeBuffer& scratch = scratch_.local();
    scratch.reserve(slabBytes());
    encodeSlab(slab, scratch.data());
    return scratch.data();
  }

  void encodeSlab(size_t slab, uint8_t* codes) const {
    std::array<FeatureShape, slabSize> shapes;
    std::array<BinScale, slabSize> scales;
    const size_t count = featuresIn(slab);
    tables_->listFeatures(slab * slabSize, std::span(shapes).first(count));
    for (size_t i = 0; i < count; ++i) scales[i] = tables_->binScaleOf(shapes[i]);
    for (size_t block = 0; block < tables_->blockCount(); ++block) {
      for (size_t i = 0; i < count; ++i) {
        uint8_t* group = codes + (i - i % featuresPerGroup) * tables_->paddedCount();
        tables_->encode(shapes[i], scales[i], block,
                        group + (block * featuresPerGroup + i % featuresPerGroup) * SampleTables::blockSize);
      }
    }
  }

  size_t budgetBytes_;
  const SampleTables* tables_ = nullptr;
  size_t keptSlabs_ = 0;
  LargeBuffer codes_;
  tbb::enumerable_thread_specific<LargeBuffer> scratch_;
  std::vector<GainRange> gains_;
};

}  // namespace

std::unique_ptr<FeatureScreen> makeCpuScreen(size_t budgetBytes) {
  return std::make_unique<CpuScreen>(budgetBytes);
}

}  // namespace cascade
