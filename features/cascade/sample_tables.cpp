#include "features/cascade/sample_tables.hpp"

#include <tbb/parallel_for.h>

#include "features/cascade/window_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/cascade/sample_tables.cpp"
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
  // In three steps, since one long chain of operations would keep the processor waiting.
  float values[blockSize];
  int wide[blockSize];
  blockValues(taps, block, normalisers, values);
  for (int i = 0; i < blockSize; ++i) wide[i] = binOf<SampleTables::haarBinCount>(values[i], scale);
  for (int i = 0; i < blockSize; ++i) bins[i] = wide[i];
}

void blockCodes(LbpTaps taps, const uint32_t* HWY_RESTRICT block, uint8_t* HWY_RESTRICT codes) {
  // In two steps, or the compiler narrows each of the eight bits on its own.
  int wide[blockSize];
  for (int i = 0; i < blockSize; ++i) wide[i] = lbpCode(taps, block + i);
  for (int i = 0; i < blockSize; ++i) codes[i] = wide[i];
}

void narrowBlockCodes(LbpTaps taps, const uint16_t* HWY_RESTRICT block, uint8_t* HWY_RESTRICT codes) {
  // `lbpCode` again, in a form whose lanes the compiler leaves at 16 bits.
  uint16_t wide[blockSize];
  for (int i = 0; i < blockSize; ++i) {
    const auto sum = [&](int column, int row) HWY_ATTR {
      return static_cast<int16_t>(boxSum(block + i, taps.cell(column, row)) ^ 0x8000);
    };
    const int16_t centre = sum(1, 1);
    const auto bit = [&](int column, int row, uint16_t value)
                         HWY_ATTR { return static_cast<uint16_t>(sum(column, row) < centre ? value : 0); };
    wide[i] = bit(0, 0, 128) | bit(1, 0, 64) | bit(2, 0, 32) | bit(2, 1, 16) | bit(2, 2, 8) | bit(1, 2, 4) |
              bit(0, 2, 2) | bit(0, 1, 1);
  }
  for (int i = 0; i < blockSize; ++i) codes[i] = ~wide[i];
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
HWY_EXPORT(narrowBlockCodes);

SampleTables::SampleTables(const FeaturePool& pool)
    : pool_(pool),
      layout_(rowLayout(pool.params().window.width + 1, {.tilted = pool.params().hasTilted()}, blockSize)) {}

void SampleTables::load(std::span<const uint8_t> pixels) {
  const Size window = pool_.params().window;
  sampleCount_ = pixels.size() / window.area();
  entries_.reserve((blockCount() + 1) * entriesPerBlock() * sizeof(uint32_t));
  normalisers_.resize(paddedCount() + blockSize);
  if (isLbp()) narrow_.reserve(entries().size() * sizeof(uint16_t));

  // Samples go through a small table, sixteen at a time, so that the large one is written in whole lines.
  const size_t entryCount = entriesPerBlock() / blockSize;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, normalisers_.size() / maxLanes), [&](const auto& groups) {
    WindowTables small(window, {.tilted = layout_.tilted != 0});
    WindowTables::Windows windows;
    for (size_t first = groups.begin() * maxLanes; first < groups.end() * maxLanes; first += maxLanes) {
      for (size_t slot = first; slot < first + maxLanes; ++slot) {
        const size_t sample = slot < paddedCount()
                                  ? std::min(slot, sampleCount_ - 1)
                                  : (slot - paddedCount()) % probeCount * sampleCount_ / probeCount;
        const uint8_t* source = windows[slot - first] = pixels.data() + sample * window.area();
        if (!isLbp()) normalisers_[slot] = TrainingRules::normaliser(windowContrast(source, window));
      }
      small.load(windows);
      const auto copyTo = [&](auto* blocks) {
        auto* target = blocks + first / blockSize * entriesPerBlock() + first % blockSize;
        for (size_t i = 0; i < entryCount; ++i)
          std::copy_n(&small.entries()[i * maxLanes], maxLanes, target + i * blockSize);
      };
      copyTo(reinterpret_cast<uint32_t*>(entries_.data()));
      if (isLbp()) copyTo(reinterpret_cast<uint16_t*>(narrow_.data()));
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
  const Encoder encoder = encoderOf(pool_.shape(feature));
  for (size_t i = 0; i < blockCount(); ++i) encode(encoder, i, codes + i * blockSize);
}

SampleTables::Encoder SampleTables::encoderOf(const FeatureShape& shape) const {
  if (shape.pattern == Pattern::lbp)
    return {{}, {}, lbpTaps(shape.lbp(), layout_), hasNarrowSum(shape.lbp().cell)};
  const HaarTaps taps = tapsOf(shape);
  return {
      taps, HWY_DYNAMIC_DISPATCH(probeScale)(taps, block(blockCount()), &normalisers_[paddedCount()]), {}};
}

void SampleTables::encode(const Encoder& encoder, size_t blockIndex, uint8_t* codes) const {
  if (encoder.isNarrow) {
    HWY_DYNAMIC_DISPATCH(narrowBlockCodes)(encoder.lbp, narrowBlock(blockIndex), codes);
  } else if (isLbp()) {
    HWY_DYNAMIC_DISPATCH(blockCodes)(encoder.lbp, block(blockIndex), codes);
  } else {
    HWY_DYNAMIC_DISPATCH(blockBins)(encoder.haar, encoder.scale, block(blockIndex),
                                    &normalisers_[blockIndex * blockSize], codes);
  }
}

}  // namespace cascade
#endif
