
#include "features/base/interruption.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/cascade/device_images.cuh"
#include "gpu/cascade/hit_list.cuh"
#include "gpu/cascade/tile_batch.cuh"

namespace cascade {
namespace {

/// The tile kernel's Job for mining. Tiles cover all of a level, and only the windows of its grids enter.
struct Scanning {
  using Rules = TrainingRules;
  static constexpr int largestStep = 1;
  static constexpr int firstStage = 0;

  struct Level : TiledLevel {
    uint32_t job = 0;
    uint32_t number = 0;
    uint32_t firstGrid = 0;
    uint32_t endGrid = 0;
  };

  const ScanGrid* grids = nullptr;
  ScanHit* hits = nullptr;
  Counter* count = nullptr;  ///< goes on past the capacity
  size_t capacity = 0;
  HitShare share = {};

  /// Each warp takes some of the level's grids, and marks the columns that they have in each row of the tile.
  __device__ void prepare(const auto& tile, auto& wanted) const {
    uint32_t inRow = 0;
    for (uint32_t i = tile.level().firstGrid + tile.warp(); i < tile.level().endGrid; i += warpsPerTile) {
      const ScanGrid grid = grids[i];
      const uint32_t columns = __ballot_sync(allLanes, grid.x.has(tile.firstColumn() + tile.lane()));
      if (grid.y.has(tile.firstRow() + tile.lane())) inRow |= columns;
    }
    wanted[tile.lane()][tile.warp()] = inRow;
  }

  __device__ Verdict admit(const auto& tile, const auto& wanted, int place,
                           const PlacedStage& /*first*/) const {
    uint32_t columns = 0;
    for (const uint32_t ofWarp : wanted) columns |= ofWarp;
    const bool isWanted = (columns >> tile.columnOf(place) & 1) != 0;
    if (isWanted) tile.normalise(place);
    return {isWanted};
  }

  __device__ void noteRejected(const auto& /*tile*/, int /*place*/, int /*stage*/) const {}

  __device__ void noteAccepted(const auto& tile, int place, int /*sum*/) const {
    const ScanHit hit{tile.level().job, tile.level().number, tile.firstColumn() + tile.columnOf(place),
                      tile.firstRow() + tile.rowOf(place)};
    if (!share.has(hit.job << 8 ^ hit.level, hit.x, hit.y)) return;
    if (const Counter slot = atomicAdd(count, 1); slot < capacity) hits[slot] = hit;
  }
};

class CudaScanner final : public Scanner {
 public:
  CudaScanner(int device, CudaBudget budget)
      : stream_(device),
        images_(budget.images, stream_),
        batch_(device, cascade_, budget.integrals),
        capacity_(hitCapacity(budget.hits, sizeof(ScanHit))) {}

  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    stream_.activate();
    Scanning scanning = start(cascade, jobs, hitLimit);
    std::vector<ScanHit> hits;
    size_t count = 0;
    const auto pass = [&](HitShare share) {
      scanning.share = share;
      count = countHits(scanning, jobs, stop);
      if (count > scanning.capacity) return false;
      hits.resize(hits.size() + count);
      hits_.download(std::span(hits).last(count), stream_);
      return true;
    };
    if (pass({})) return hits;
    if (count > hitLimit) return std::nullopt;
    collectInShares(count, scanning.capacity, pass, [&] { hits.clear(); });
    return hits;
  }

 private:
  size_t countHits(const Scanning& scanning, std::span<const ScanJob> jobs, const std::stop_token& stop) {
    hitCount_.clearAsync(1, stream_);
    for (uint32_t job = 0; job < jobs.size();) {
      const std::span<const ScanJob> rest = jobs.subspan(job);
      for (const ImageView image : images_.upload(rest.first(images_.countThatFits(rest)))) {
        throwIfStopped(stop);
        addLevels(scanning, image, *jobs[job].plan, job);
        ++job;
      }
      runAsync(scanning);
    }
    return hitCount_.downloadFirst(stream_);
  }

  Scanning start(const FlatCascade& cascade, std::span<const ScanJob> jobs, size_t hitLimit) {
    cascade_.upload(cascade, Scanning::largestStep, stream_);
    batch_.clear();
    const size_t mostHits = std::min({hitLimit, uploadGrids(jobs), capacity_});
    hits_.reserve(std::bit_ceil(mostHits));
    hitCount_.reserve(1);
    return {deviceGrids_.data(), hits_.data(), hitCount_.data(), mostHits};
  }

  /// Neighbouring jobs with the same plan share their grids. Returns how many windows the jobs have.
  size_t uploadGrids(std::span<const ScanJob> jobs) {
    grids_.clear();
    firstGrids_.clear();
    size_t windows = 0;
    size_t ofPlan = 0;
    for (size_t i = 0; i < jobs.size(); ++i, windows += ofPlan) {
      const bool isShared = i > 0 && jobs[i].plan == jobs[i - 1].plan;
      firstGrids_.push_back(isShared ? firstGrids_.back() : grids_.size());
      if (isShared) continue;
      ofPlan = windowCount(*jobs[i].plan);
      for (const ScanLevel& level : *jobs[i].plan)
        grids_.insert(grids_.end(), level.grids.begin(), level.grids.end());
    }
    deviceGrids_.upload(grids_, stream_);
    return windows;
  }

  void addLevels(const Scanning& scanning, ImageView image, const ScanPlan& plan, uint32_t job) {
    const Size window = cascade_.shapes[0].cascade.window;
    uint32_t grid = firstGrids_[job];
    for (uint32_t number = 0; number < plan.size(); ++number) {
      const Size size = plan[number].size;
      if (!batch_.hasRoomFor(size)) runAsync(scanning);
      Scanning::Level& level =
          batch_.add(image, size, {size.width - window.width + 1, size.height - window.height + 1}, 1);
      level.job = job;
      level.number = number;
      level.firstGrid = grid;
      level.endGrid = grid += plan[number].grids.size();
    }
  }

  void runAsync(const Scanning& scanning) {
    batch_.runAsync(scanning, stream_);
    batch_.clear();
  }

  CudaStream stream_;
  DeviceImages images_;
  TiledCascade cascade_;
  TileBatch<Scanning> batch_;
  size_t capacity_;
  std::vector<ScanGrid> grids_;
  std::vector<uint32_t> firstGrids_;  ///< by job
  DeviceBuffer<ScanGrid> deviceGrids_;
  DeviceBuffer<ScanHit> hits_;
  DeviceBuffer<Counter> hitCount_;
};

}  // namespace

std::unique_ptr<Scanner> makeCudaScanner(int device, CudaBudget budget) {
  return std::make_unique<CudaScanner>(device, budget);
}

}  // namespace cascade
