#include "trainer/boosting/code_rows.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/code_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr size_t blockSize = SampleTables::blockSize;

void labelBins(uint8_t* bins, size_t count) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t i = 0; i < count; ++i) bins[i] = byteOfBin[bins[i]];
#else
  const hn::CappedTag<uint8_t, featuresPerGroup> d;
  constexpr uint8_t tableSize = 16;
  constexpr uint8_t half = SampleTables::haarBinCount / 2;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto bin = hn::Load(d, bins + i);
    const auto isUpper = hn::TestBit(bin, hn::Set(d, half));
    const auto fromEnd = hn::Xor(bin, hn::IfThenElseZero(isUpper, hn::Set(d, 2 * half - 1)));
    const auto inTable = [&](int table) HWY_ATTR {
      return hn::TableLookupBytes(hn::LoadDup128(d, &byteOfBin[size_t{tableSize} * table]),
                                  hn::And(fromEnd, hn::Set(d, tableSize - 1)));
    };
    const auto isOdd = hn::TestBit(fromEnd, hn::Set(d, tableSize));
    const auto label = hn::IfThenElse(hn::TestBit(fromEnd, hn::Set(d, 2 * tableSize)),
                                      hn::IfThenElse(isOdd, inTable(3), inTable(2)),
                                      hn::IfThenElse(isOdd, inTable(1), inTable(0)));
    hn::Store(hn::Or(label, hn::IfThenElseZero(isUpper, hn::Set(d, 0x80))), d, bins + i);
  }
#endif
}

/// Four runs of `blockSize` items become one, with an item of each in turn.
template <class Item>
HWY_INLINE void interleave(const Item* HWY_RESTRICT runs, Item* HWY_RESTRICT mixed) {
  for (size_t i = 0; i < blockSize; ++i) {
    for (size_t run = 0; run < 4; ++run) mixed[4 * i + run] = runs[run * blockSize + i];
  }
}

/// Turns [feature][sample of a block] into [sample][feature], in steps that vectorise.
void transposeBlock(const uint8_t* HWY_RESTRICT columns, uint8_t* HWY_RESTRICT rows) {
  constexpr size_t part = 16;
  alignas(64) uint32_t fours[4 * blockSize];
  alignas(64) uint32_t parts[featuresPerGroup / part][4 * blockSize];
  for (size_t i = 0; i < featuresPerGroup / part; ++i) {
    for (size_t four = 0; four < 4; ++four) {
      interleave(columns + (i * part + 4 * four) * blockSize,
                 reinterpret_cast<uint8_t*>(fours + four * blockSize));
    }
    interleave(fours, parts[i]);
  }
  for (size_t sample = 0; sample < blockSize; ++sample) {
    for (size_t i = 0; i < featuresPerGroup / part; ++i)
      std::memcpy(rows + sample * featuresPerGroup + i * part, &parts[i][4 * sample], part);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(labelBins);
HWY_EXPORT(transposeBlock);

void encodeGroups(const SampleTables& tables, size_t first, size_t count, uint8_t* groups) {
  constexpr size_t blockSize = SampleTables::blockSize;
  std::vector<FeatureShape> shapes(count);
  tables.listFeatures(first, shapes);
  std::vector<SampleTables::Encoder> encoders;
  encoders.reserve(roundUp(count, featuresPerGroup));
  for (const FeatureShape& shape : shapes) encoders.push_back(tables.encoderOf(shape));
  encoders.resize(roundUp(count, featuresPerGroup), encoders.back());

  const size_t groupCount = encoders.size() / featuresPerGroup;
  alignas(64) uint8_t columns[featuresPerGroup * blockSize];
  for (size_t block = 0; block < tables.blockCount(); ++block) {
    for (size_t group = 0; group < groupCount; ++group) {
      uint8_t* rows = groups + group * groupBytes(tables) + block * sizeof columns;
      for (size_t i = 0; i < featuresPerGroup; ++i) {
        for (size_t line = 0; line < blockSize; line += featuresPerGroup)
          __builtin_prefetch(rows + i * blockSize + line, 1, 2);
        tables.encode(encoders[group * featuresPerGroup + i], block, columns + i * blockSize);
      }
      if (tables.pool().params().type == FeatureType::haar)
        HWY_DYNAMIC_DISPATCH(labelBins)(columns, sizeof columns);
      HWY_DYNAMIC_DISPATCH(transposeBlock)(columns, rows);
    }
  }
  for (size_t group = 0; group < groupCount; ++group) {
    std::fill_n(groups + group * groupBytes(tables) + blankRow(tables) * featuresPerGroup, featuresPerGroup,
                coarseBinCount / 2 - 1);
  }
}

}  // namespace cascade
#endif
