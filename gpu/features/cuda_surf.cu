#include "features/base/opencv_view.hpp"
#include "features/surf/surf_engine.hpp"
#include "gpu/features/cuda_queue.cuh"
#include "gpu/features/surf_description_kernels.cuh"

namespace cascade {
namespace {

static_assert(sizeof(SurfPoint) == sizeof(cv::KeyPoint));

cv::Mat pointRows(void* points, size_t count) {
  return count == 0 ? cv::Mat() : cv::Mat(static_cast<int>(count), sizeof(SurfPoint), CV_8U, points);
}

class CudaSurf final : public SurfEngine {
 public:
  CudaSurf(CudaQueue& queue, const SurfOptions& options)
      : queue_(queue), options_(options), tables_(queue.uploadAsync<SurfTables>({&surfTables(), 1})) {}

  void detectAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks) override {
    integrateAsync(images, masks);
    // Photographs need about a third of this room at the default threshold. `finish` retries on overflow.
    constexpr size_t pixelsPerPoint = 40;
    capacities_.clear();
    for (const cv::Mat& image : images) capacities_.push_back(image.total() / pixelsPerPoint + 1);
    searchAsync();
  }

  void describeAsync(const std::vector<cv::Mat>& images,
                     std::vector<std::vector<cv::KeyPoint>> keypoints) override {
    integrateAsync(images, std::vector<cv::Mat>(images.size()));
    capacities_.clear();
    for (const std::vector<cv::KeyPoint>& given : keypoints) capacities_.push_back(given.size());
    counts_ = capacities_;
    const PointList* lists = placeLists(UINT32_MAX);
    std::vector<ImageCopy> copies;
    for (size_t i = 0; i < keypoints.size(); ++i)
      copies.push_back({pointRows(keypoints[i].data(), counts_[i]), pointRows(lists_[i].found, counts_[i])});
    queue_.copyAllAsync(copies);
    describeListsAsync(lists, false);
  }

  std::vector<SurfFeatures> finish(Memory memory) override {
    queue_.stream().activate();
    if (lists_.empty()) return {};
    queue_.copyBytesAsync(lists_.front().count, counts_.size() * sizeof(uint32_t), counts_.data());
    queue_.wait();
    const std::vector<uint32_t> counts = counts_;
    if (!std::ranges::equal(counts, capacities_, std::less_equal())) {
      capacities_ = counts;
      searchAsync();
    }
    std::vector<SurfFeatures> results(lists_.size());
    std::vector<ImageCopy> copies;
    for (size_t i = 0; i < results.size(); ++i) {
      auto& [keypoints, descriptors] = results[i];
      keypoints.resize(std::min(counts[i], lists_[i].kept));
      queue_.prepare(descriptors, {descriptorLength(options_), static_cast<int>(keypoints.size())}, CV_32F,
                     memory);
      if (keypoints.empty()) continue;
      copies.push_back(
          {pointRows(lists_[i].described, keypoints.size()), pointRows(keypoints.data(), keypoints.size())});
      copies.push_back({cv::Mat(descriptors.size(), CV_32F, lists_[i].descriptors), descriptors});
    }
    queue_.copyAllAsync(copies);
    queue_.wait();
    return results;
  }

 private:
  void integrateAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks) {
    forImages_.reset();
    std::vector<cv::Mat> sources = images;
    sources.insert(sources.end(), masks.begin(), masks.end());
    forImages_.moveToGpuAsync(sources);
    std::vector<SummedPlane> planes;
    BlockCount rows;
    BlockCount columns;
    BlockCount packing;
    const auto summed = [&](const cv::Mat& image, uint32_t* quads) {
      if (image.empty()) return SummedImage();
      const SummedPlane& plane = planes.emplace_back(SummedPlane{
          asRaster(image), asRaster(forImages_.takeImage(image.size(), CV_8U)),
          forImages_.take<uint32_t>(Size{image.cols + 1, image.rows + 1}.area()), quads,
          rows.add(image.rows + 1, surfWarps), columns.add(image.cols + 1, lanesPerWarp),
          packing.add(quads == nullptr ? 0 : image.cols * divideUp(image.rows, quadRows), surfThreads)});
      return SummedImage{plane.grey, plane.sums};
    };
    finders_.clear();
    quads_.clear();
    for (size_t i = 0; i < images.size(); ++i) {
      quads_.push_back(
          forImages_.take<uint32_t>(Size{images[i].cols, roundUp(images[i].rows, interleavedRows)}.area()));
      finders_.push_back({summed(sources[i], quads_.back()), summed(sources[images.size() + i], nullptr),
                          static_cast<float>(options_.threshold)});
    }
    const BlockWork<SummedPlane> work{forImages_.uploadAsync(planes), static_cast<int>(planes.size())};
    queue_.stream().launch(sumGreyRows, rows.total, surfThreads, work);
    queue_.stream().launch(sumGreyColumns, columns.total, columnWarps * lanesPerWarp, work);
    queue_.stream().launch(packQuads, packing.total, surfThreads, work);
  }

  /// Allocates a keypoint list for each image, with the sizes in `capacities_` and the lengths in `counts_`.
  const PointList* placeLists(uint32_t mostKept) {
    forPoints_.reset();
    std::vector<uint32_t> counters = counts_;
    counters.resize(counts_.size() + 2);
    uint32_t* counts = forPoints_.uploadAsync(counters);
    size_t mostPieces = 0;
    lists_.clear();
    describing_ = {};
    for (size_t i = 0; i < finders_.size(); ++i) {
      const uint32_t capacity = capacities_[i];
      const uint32_t kept = std::min(capacity, mostKept);
      constexpr uint32_t placesPerBlock = 8;
      const uint32_t blocks = divideUp(capacity, placesPerBlock);
      lists_.push_back({finders_[i].image, quads_[i], forPoints_.take<SurfPoint>(capacity), counts + i,
                        capacity, kept, forPoints_.take<SurfPoint>(kept),
                        forPoints_.take<uint8_t>(size_t{kept} * patchSide * patchSide),
                        forPoints_.take<float>(size_t{kept} * descriptorLength(options_)),
                        describing_.add(blocks, 1), blocks});
      mostPieces += size_t{kept} * patchSide;
    }
    pieces_ = {forPoints_.take<PatchPiece>(mostPieces), counts + counts_.size(), counts + counts_.size() + 1};
    return forPoints_.uploadAsync(lists_);
  }

  void searchAsync() {
    counts_.assign(finders_.size(), 0);
    const PointList* lists = placeLists(options_.strongest > 0 ? options_.strongest : UINT32_MAX);
    const int layers = options_.layers + 2;
    HessianFilter* filters = forPoints_.take<HessianFilter>(finders_.size() * options_.octaves * layers);
    std::vector<OctaveSearch> searches;
    BlockCount tiles;
    for (size_t i = 0; i < finders_.size(); ++i) {
      // The tiles of high octaves take longest, since their loads are scattered, and so they start first.
      for (int octave = options_.octaves - 1; octave >= 0; --octave) {
        const Rect searched = searchedSamples(finders_[i].image.pixels.size, octave, 1);
        if (searched.width <= 0 || searched.height <= 0) continue;
        const Size count{divideUp(searched.width, peakTileInside), divideUp(searched.height, peakTileInside)};
        searches.push_back({finders_[i], static_cast<int>(i), octave, searched,
                            filters + searches.size() * layers, tiles.add(count.area(), 1)});
      }
    }
    const BlockWork<OctaveSearch> work{forPoints_.uploadAsync(searches), static_cast<int>(searches.size())};
    queue_.stream().launch(makeHessianFilters, work.count, layers, work.items, filters);
    queue_.stream().launch(findPeaks, tiles.total, surfThreads, work, lists, options_.layers);
    describeListsAsync(lists, true);
  }

  void describeListsAsync(const PointList* lists, bool sorts) {
    const BlockWork<PointList> work{lists, static_cast<int>(lists_.size())};
    const Describing how{tables_.get(), pieces_, sorts, options_.upright, options_.extended};
    queue_.stream().launch(orientPoints, describing_.total, orientingWarps * lanesPerWarp, work, how);
    constexpr size_t blocksToFillAGpu = 1200;
    queue_.stream().launch(samplePatches, std::min(size_t{describing_.total} * patchSide, blocksToFillAGpu),
                           samplingThreads, lists, how);
    queue_.stream().launch(describePatches, describing_.total, patchesOfABlock * regionCount, work, how);
  }

  CudaQueue& queue_;
  SurfOptions options_;
  std::shared_ptr<const SurfTables> tables_;
  Scratch forImages_{queue_};
  Scratch forPoints_{queue_};
  std::vector<PeakFinder> finders_;
  std::vector<uint32_t*> quads_;
  std::vector<uint32_t> capacities_;
  std::vector<uint32_t> counts_;
  std::vector<PointList> lists_;
  PieceQueue pieces_;
  BlockCount describing_;
};

}  // namespace

std::unique_ptr<SurfEngine> makeCudaSurf(CudaQueue& queue, const SurfOptions& options) {
  return std::make_unique<CudaSurf>(queue, options);
}

}  // namespace cascade
