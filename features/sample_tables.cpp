#include "features/sample_tables.hpp"

#include <tbb/parallel_for.h>

#include "features/vector_instructions.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/sample_tables.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops over the shared arithmetic, which the compiler vectorises for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr int blockSize = SampleTables::blockSize;

template <int count, class Use>
HWY_INLINE void forEachValue(HaarTaps taps, const uint32_t* block, const float* normalisers, Use use) {
  // The same loop twice, so that each is compiled for a known number of boxes.
  if (taps.weights[2] == 0) {  // NOLINT(bugprone-branch-clone)
    for (int i = 0; i < count; ++i) use(i, TrainingRules::value(haarSum(taps, block + i), normalisers[i]));
  } else {
    for (int i = 0; i < count; ++i) use(i, TrainingRules::value(haarSum(taps, block + i), normalisers[i]));
  }
}

void blockValues(const HaarTaps& taps, const uint32_t* HWY_RESTRICT block,
                 const float* HWY_RESTRICT normalisers, float* HWY_RESTRICT values) {
  forEachValue<blockSize>(taps, block, normalisers, [&](int i, float value) HWY_ATTR { values[i] = value; });
}

BinScale probeScale(const HaarTaps& taps, const uint32_t* HWY_RESTRICT block,
                    const float* HWY_RESTRICT normalisers) {
  constexpr int count = roundUp(probeCount, maxLanes);
  float probes[count];
  forEachValue<count>(taps, block, normalisers, [&](int i, float value) HWY_ATTR { probes[i] = value; });
  return binScale(probes);
}

void blockBins(const HaarTaps& taps, BinScale scale, const uint32_t* HWY_RESTRICT block,
               const float* HWY_RESTRICT normalisers, uint8_t* HWY_RESTRICT bins) {
  forEachValue<blockSize>(taps, block, normalisers, [&](int i, float value) HWY_ATTR {
    bins[i] = binOf<SampleTables::haarBinCount>(value, scale);
  });
}

void blockCodes(LbpTaps taps, const uint32_t* HWY_RESTRICT block, uint8_t* HWY_RESTRICT codes) {
  // In two steps, or the compiler narrows each of the eight bits on its own.
  int wide[blockSize];
  for (int i = 0; i < blockSize; ++i) wide[i] = lbpCode(taps, block + i);
  for (int i = 0; i < blockSize; ++i) codes[i] = wide[i];
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(blockValues);
HWY_EXPORT(probeScale);
HWY_EXPORT(blockBins);
HWY_EXPORT(blockCodes);

SampleTables::SampleTables(const FeaturePool& pool)
    : pool_(pool),
      layout_(rowLayout(pool.params().window.width + 1, {.tilted = pool.params().hasTilted()}, blockSize)) {}

void SampleTables::load(std::span<const uint8_t> pixels) {
  const Size window = pool_.params().window;
  sampleCount_ = pixels.size() / window.area();
  storage_.resize((blockCount() + 1) * entriesPerBlock() + maxLanes);
  alignment_ = maxLanes - reinterpret_cast<uintptr_t>(storage_.data()) / sizeof(uint32_t) % maxLanes;
  normalisers_.resize(paddedCount() + blockSize);

  // Samples go through a small table, sixteen at a time, so that the large one is written in whole lines.
  const IntegralLayout small = rowLayout(window.width + 1, {.tilted = layout_.tilted != 0}, maxLanes);
  const size_t entryCount = entriesPerBlock() / blockSize;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, normalisers_.size() / maxLanes), [&](const auto& groups) {
    std::vector<uint32_t> table(entryCount * maxLanes);
    for (size_t first = groups.begin() * maxLanes; first < groups.end() * maxLanes; first += maxLanes) {
      for (size_t slot = first; slot < first + maxLanes; ++slot) {
        const size_t sample = slot < paddedCount()
                                  ? std::min(slot, sampleCount_ - 1)
                                  : (slot - paddedCount()) % probeCount * sampleCount_ / probeCount;
        const uint8_t* source = pixels.data() + sample * window.area();
        integrateWindow(source, window, table.data() + slot - first, small);
        normalisers_[slot] = TrainingRules::normaliser(windowContrast(source, window));
      }
      uint32_t* target =
          storage_.data() + alignment_ + first / blockSize * entriesPerBlock() + first % blockSize;
      for (size_t i = 0; i < entryCount; ++i)
        std::copy_n(&table[i * maxLanes], maxLanes, target + i * blockSize);
    }
  });
}

void SampleTables::listFeatures(size_t first, std::span<FeatureShape> shapes) const {
  if (chosen_.empty()) return pool_.list(static_cast<int64_t>(first), shapes);
  for (FeatureShape& shape : shapes) shape = pool_.shape(chosen_[first++]);
}

HaarTaps SampleTables::tapsOf(const FeatureShape& shape) const {
  return haarTaps(shape.haar(pool_.params().threeBandWeight), layout_);
}

void SampleTables::haarValues(int32_t feature, float* values) const {
  const HaarTaps taps = tapsOf(pool_.shape(feature));
  for (size_t i = 0; i < blockCount(); ++i) {
    HWY_DYNAMIC_DISPATCH(blockValues)(taps, block(i), &normalisers_[i * blockSize], values + i * blockSize);
  }
}

void SampleTables::codes(int32_t feature, uint8_t* codes) const {
  const FeatureShape shape = pool_.shape(feature);
  const BinScale scale = binScaleOf(shape);
  for (size_t i = 0; i < blockCount(); ++i) encode(shape, scale, i, codes + i * blockSize);
}

BinScale SampleTables::binScaleOf(const FeatureShape& shape) const {
  if (shape.pattern == Pattern::lbp) return {};
  return HWY_DYNAMIC_DISPATCH(probeScale)(tapsOf(shape), block(blockCount()), &normalisers_[paddedCount()]);
}

void SampleTables::encode(const FeatureShape& shape, BinScale scale, size_t blockIndex,
                          uint8_t* codes) const {
  if (shape.pattern == Pattern::lbp) {
    HWY_DYNAMIC_DISPATCH(blockCodes)(lbpTaps(shape.lbp(), layout_), block(blockIndex), codes);
  } else {
    HWY_DYNAMIC_DISPATCH(blockBins)(tapsOf(shape), scale, block(blockIndex),
                                    &normalisers_[blockIndex * blockSize], codes);
  }
}

}  // namespace cascade
#endif
