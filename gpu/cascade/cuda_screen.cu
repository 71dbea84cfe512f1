#include <algorithm>

#include "features/base/interruption.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/cascade/screen_kernels.cuh"
#include "gpu/runtime/staged_copier.cuh"

namespace cascade {
namespace {

class CudaScreen final : public FeatureScreen {
 public:
  CudaScreen(int device, size_t budgetBytes) : stream_(device), budgetBytes_(budgetBytes) {}

  void load(const SampleTables& tables, const std::stop_token& /*stop*/) override {
    stream_.activate();
    if (params_ != tables.pool().params() || chosen_ != tables.chosen()) loadFeatures(tables);
    uploadEntries(tables.entries());
    normalisers_.upload(tables.normalisers(), stream_);
    samples_ = {entries_.data(),
                normalisers_.data(),
                tables.layout(),
                tables.entriesPerBlock(),
                static_cast<uint32_t>(tables.paddedCount()),
                params_->threeBandWeight};

    // If not all tiles of codes fit, an eighth of the room is left for those encoded anew in each survey.
    const size_t tiles = divideUp(featureCount_, tileFeatures());
    const size_t others =
        tables.entries().size_bytes() +
        featureCount_ * (sizeof(FeatureShape) + sizeof(BinScale) + sizeof(float) + 2 * sizeof(FeatureBound));
    const size_t forCodes = std::max(budgetBytes_ - std::min(budgetBytes_, others), budgetBytes_ / 8);
    const size_t room = std::clamp<size_t>(forCodes / (tileWords() * sizeof(uint32_t)), 1, tiles);
    const size_t uncachedTiles = room < tiles ? divideUp<size_t>(room, 8) : 0;
    keptFeatures_ = std::min<size_t>(featureCount_, (room - uncachedTiles) * tileFeatures());
    uncachedFeatures_ = uncachedTiles * tileFeatures();
    codes_.reserve(room * tileWords());
    if (isHaar())
      stream_.launch(chooseBins, divideUp<uint32_t>(featureCount_, screenThreads), screenThreads, samples_,
                     runOf(0, featureCount_));
    encodeAsync(runOf(0, keptFeatures_));
    stream_.wait();
  }

  int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
    stream_.activate();
    rows_.upload(weights.rows, stream_);
    counters_.clearAsync(2, stream_);
    survey_ = {rows_.data(),
               static_cast<uint32_t>(weights.upCount),
               static_cast<uint32_t>(weights.rows.size()),
               weights.rule,
               samples_.paddedCount,
               bounds_.data(),
               counters_.data()};
    const auto start = static_cast<uint32_t>(range.first);
    const auto end = static_cast<uint32_t>(std::min<size_t>(range.end, featureCount_));
    const uint32_t keptEnd = std::clamp(keptFeatures_, start, end);
    surveyAsync(runOf(start, keptEnd));
    for (uint32_t first = keptEnd; first < end; first += uncachedFeatures_) {
      throwIfStopped(stop);
      const FeatureRun run = runOf(first, std::min(first + uncachedFeatures_, end));
      encodeAsync(run);
      surveyAsync(run);
    }
    return static_cast<int32_t>(~static_cast<uint32_t>(counters_.downloadFirst(stream_)));
  }

  std::vector<FeatureBound> shortlist(float floor) override {
    stream_.activate();
    counters_.clearAsync(2, stream_);
    const BoundList listed{listed_.data(), counters_.data(), floor};
    const BoundList rough = isHaar() ? BoundList{rough_.data(), counters_.data() + 1, floor} : listed;
    stream_.launch(listBounds, divideUp<uint32_t>(featureCount_, screenThreads), screenThreads,
                   bounds_.data(), featureCount_, rough);
    constexpr uint32_t refinedAtOnce = 1024;
    if (isHaar())
      stream_.launch(refineBounds, refinedAtOnce, screenThreads, samples_, runOf(0, 0), survey_, rough,
                     listed);
    std::vector<FeatureBound> result(counters_.downloadFirst(stream_));
    listed_.download(result, stream_);
    return result;
  }

 private:
  bool isHaar() const { return params_->type == FeatureType::haar; }
  uint32_t tileFeatures() const {
    return isHaar() ? Tiling<FeatureType::haar>::features : Tiling<FeatureType::lbp>::features;
  }
  size_t tileWords() const { return size_t{samples_.paddedCount} * tileFeatures() / sizeof(uint32_t); }
  uint32_t tileCount(FeatureRun run) const { return divideUp(run.end - run.first, tileFeatures()); }

  FeatureRun runOf(uint32_t first, uint32_t end) const {
    return {shapes_.data(), scales_.data(), first, end,
            codes_.data() + std::min(first, keptFeatures_) / tileFeatures() * tileWords()};
  }

  void uploadEntries(std::span<const uint32_t> entries) {
    entries_.reserve(entries.size());
    const auto asRows = [&](const uint32_t* first) {
      return cv::Mat(static_cast<int>(entries.size() / SampleTables::blockSize), SampleTables::blockSize,
                     CV_32S, const_cast<uint32_t*>(first));
    };
    const ImageCopy copy{asRows(entries.data()), asRows(entries_.data())};
    stage_.uploadAsync({&copy, 1}, {});
  }

  void loadFeatures(const SampleTables& tables) {
    params_ = tables.pool().params();
    chosen_ = tables.chosen();
    featureCount_ = tables.featureCount();
    shapes_.reserve(featureCount_);
    scales_.reserve(featureCount_);
    bounds_.reserve(featureCount_);
    rough_.reserve(featureCount_);
    listed_.reserve(featureCount_);
    constexpr uint32_t shapesAtOnce = 1 << 20;
    for (uint32_t first = 0; first < featureCount_; first += shapesAtOnce) {
      std::vector<FeatureShape> shapes(std::min(shapesAtOnce, featureCount_ - first));
      tables.listFeatures(first, shapes);
      shapes_.uploadAt(first, shapes, stream_);
    }
  }

  void encodeAsync(FeatureRun run) const {
    stream_.launch(isHaar() ? encodeTiles<FeatureType::haar> : encodeTiles<FeatureType::lbp>,
                   dim3(tileCount(run), samples_.paddedCount / screenThreads), screenThreads, samples_, run);
  }

  void surveyAsync(FeatureRun run) const {
    stream_.launch(isHaar() ? surveyTiles<FeatureType::haar> : surveyTiles<FeatureType::lbp>, tileCount(run),
                   screenThreads, survey_, run);
  }

  CudaStream stream_;
  StagedCopier stage_{stream_};
  size_t budgetBytes_;
  std::optional<FeatureParams> params_;
  std::vector<int32_t> chosen_;
  uint32_t featureCount_ = 0;
  uint32_t keptFeatures_ = 0;
  uint32_t uncachedFeatures_ = 0;
  DeviceSamples samples_;
  DeviceBuffer<FeatureShape> shapes_;
  DeviceBuffer<BinScale> scales_;
  DeviceBuffer<uint32_t> entries_;
  DeviceBuffer<float> normalisers_;
  DeviceBuffer<uint32_t> codes_;
  DeviceBuffer<WeightedSample> rows_;
  DeviceBuffer<float> bounds_;
  Survey survey_;
  DeviceBuffer<FeatureBound> rough_;
  DeviceBuffer<FeatureBound> listed_;
  DeviceBuffer<Counter> counters_;
};

}  // namespace

std::unique_ptr<FeatureScreen> makeCudaScreen(int device, size_t budgetBytes) {
  return std::make_unique<CudaScreen>(device, budgetBytes);
}

}  // namespace cascade
