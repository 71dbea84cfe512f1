#pragma once

#include "features/cascade/feature_pool.hpp"
#include "features/cascade/table_buffer.hpp"
#include "features/cascade/value_bins.hpp"

namespace cascade {

/// The integral images of a stage's training samples, interleaved so that one entry of neighbouring samples
/// is a vector load, or one coalesced load on a GPU. A block of 24×24 samples fits the second-level cache.
class SampleTables {
 public:
  static constexpr int blockSize = 256;
  /// The bins that `encode` sorts Haar values into.
  static constexpr int haarBinCount = 128;

  explicit SampleTables(const FeaturePool& pool);

  /// `pixels` holds one window after another.
  void load(std::span<const uint8_t> pixels);

  /// Restricts the split search to these features of the pool, which a screen numbers by their index here.
  void choose(std::vector<int32_t> features) { chosen_ = std::move(features); }
  const std::vector<int32_t>& chosen() const { return chosen_; }
  /// These two refer to the chosen features or, if none were chosen, to the whole pool.
  size_t featureCount() const { return chosen_.empty() ? pool_.size() : chosen_.size(); }
  void listFeatures(size_t first, std::span<FeatureShape> shapes) const;

  const FeaturePool& pool() const { return pool_; }
  size_t sampleCount() const { return sampleCount_; }
  size_t blockCount() const { return divideUp<size_t>(sampleCount_, blockSize); }
  size_t paddedCount() const { return blockCount() * blockSize; }
  IntegralLayout layout() const { return layout_; }
  size_t entriesPerBlock() const { return layout_.at(0, pool_.params().window.height + 1); }
  size_t bytesPerSample() const {
    return entriesPerBlock() / blockSize * (sizeof(uint32_t) + (isLbp() ? sizeof(uint16_t) : 0));
  }

  /// These two end with an extra block of probes: samples, evenly drawn, whose values place the Haar bins.
  std::span<const uint32_t> entries() const { return {block(0), (blockCount() + 1) * entriesPerBlock()}; }
  std::span<const float> normalisers() const { return normalisers_; }

  /// These two write `paddedCount()` results. Codes are LBP codes or Haar bins.
  void haarValues(int32_t feature, float* values) const;
  void codes(int32_t feature, uint8_t* codes) const;

  /// A feature, ready to be evaluated.
  struct Encoder {
    HaarTaps haar;
    BinScale scale;
    LbpTaps lbp;
    bool isNarrow = false;
  };

  Encoder encoderOf(const FeatureShape& shape) const;
  /// Writes one block's LBP codes or Haar bins.
  void encode(const Encoder& encoder, size_t blockIndex, uint8_t* codes) const;

 private:
  bool isLbp() const { return pool_.params().type == FeatureType::lbp; }
  const uint32_t* block(size_t index) const {
    return reinterpret_cast<const uint32_t*>(entries_.data()) + index * entriesPerBlock();
  }
  const uint16_t* narrowBlock(size_t index) const {
    return reinterpret_cast<const uint16_t*>(narrow_.data()) + index * entriesPerBlock();
  }
  HaarTaps tapsOf(const FeatureShape& shape) const;

  const FeaturePool& pool_;
  std::vector<int32_t> chosen_;
  IntegralLayout layout_;
  size_t sampleCount_ = 0;
  TableBuffer entries_;
  TableBuffer narrow_;  ///< for LBP, their low 16 bits, which do for small cells
  std::vector<float> normalisers_;
};

}  // namespace cascade
