#include "trainer/mining/stream_sweep.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <tuple>

#include "samples/windows/stream_plan.hpp"

namespace cascade {
namespace {

// A batch is large enough to fill any device, and small enough for frequent progress and bounded memory.
constexpr uint64_t levelPixelsPerBatch = 1ULL << 30;
constexpr uint64_t sourcePixelsPerBatch = 1ULL << 28;
constexpr size_t imagesPlannedAtOnce = 256;

/// All the visits of a stretch to one image.
struct Tour {
  uint32_t image = 0;
  uint64_t firstVisit = 0;
  Size size;
  uint64_t firstShift = 0;
  uint32_t visitCount = 0;
  std::shared_ptr<const StreamPlan> plan;

  auto planKey() const { return std::tuple(size.width, size.height, firstShift, visitCount); }
};

/// Sorted so that tours which can share a plan are neighbours.
std::vector<Tour> listTours(const NegativeStream& stream, uint64_t firstVisit, uint64_t visitCount) {
  const uint64_t imageCount = stream.imageCount();
  std::vector<Tour> tours;
  for (uint64_t i = 0; i < std::min(visitCount, imageCount); ++i) {
    const uint64_t visit = firstVisit + i;
    const auto image = static_cast<uint32_t>(visit % imageCount);
    if (!stream.imageSize(image).holds(stream.window())) continue;
    tours.push_back({image, visit, stream.imageSize(image), stream.shiftOf(visit),
                     static_cast<uint32_t>(divideUp(visitCount - i, imageCount)), nullptr});
  }
  std::ranges::stable_sort(tours, {}, &Tour::planKey);
  return tours;
}

void makePlans(std::span<Tour> tours, Size window) {
  tbb::parallel_for(size_t{0}, tours.size(), [&](size_t i) {
    const Tour& tour = tours[i];
    if (i > 0 && tour.planKey() == tours[i - 1].planKey()) return;
    tours[i].plan = std::make_shared<StreamPlan>(tour.size, window, tour.firstShift, tour.visitCount);
  });
  for (size_t i = 1; i < tours.size(); ++i) {
    if (!tours[i].plan) tours[i].plan = tours[i - 1].plan;
  }
}

size_t batchLength(std::span<const Tour> tours, const ImageStore& images) {
  size_t length = 0;
  uint64_t levelPixels = 0;
  uint64_t sourcePixels = 0;
  uint64_t decodedPixels = 0;
  do {
    const Tour& tour = tours[length++];
    levelPixels += tour.plan->pixelCount();
    sourcePixels += tour.size.area();
    if (!images.backgrounds()[tour.image].cached.owner) decodedPixels += tour.size.area();
  } while (length < tours.size() && levelPixels < levelPixelsPerBatch &&
           sourcePixels < sourcePixelsPerBatch && decodedPixels <= images.uncachedBytes());
  return length;
}

bool scanBatch(const StreamSweep& sweep, std::span<const Tour> tours, size_t limit,
               std::vector<StreamPosition>& found) {
  std::vector<Image> images(tours.size());
  tbb::parallel_for(size_t{0}, tours.size(),
                    [&](size_t i) { images[i] = sweep.images.load(tours[i].image); });
  std::vector<ScanJob> jobs;
  uint64_t draws = 0;
  for (size_t i = 0; i < tours.size(); ++i) {
    jobs.push_back({tours[i].image, images[i].view, &tours[i].plan->levels()});
    draws += tours[i].plan->drawCount();
  }
  const auto hits = sweep.scanner.scan(sweep.cascade, jobs, limit - found.size(), sweep.stop);
  if (!hits) return false;
  for (const ScanHit& hit : *hits) {
    const Tour& tour = tours[hit.job];
    tour.plan->appendPositions(hit.level, hit.x, hit.y, tour.firstVisit, sweep.stream.imageCount(), found);
    if (found.size() > limit) return false;
  }
  sweep.onScanned(draws);
  return true;
}

}  // namespace

std::optional<std::vector<StreamPosition>> StreamSweep::run(uint64_t firstVisit, uint64_t visitCount,
                                                            size_t limit) const {
  const std::vector<Tour> tours = listTours(stream, firstVisit, visitCount);
  std::vector<StreamPosition> found;
  for (size_t first = 0; first < tours.size(); first += imagesPlannedAtOnce) {
    const auto group = std::span(tours).subspan(first, std::min(imagesPlannedAtOnce, tours.size() - first));
    std::vector<Tour> planned(group.begin(), group.end());
    makePlans(planned, stream.window());
    for (std::span<const Tour> rest = planned; !rest.empty();) {
      const size_t length = batchLength(rest, images);
      if (!scanBatch(*this, rest.first(length), limit, found)) return std::nullopt;
      rest = rest.subspan(length);
    }
  }
  tbb::parallel_sort(found);
  return found;
}

}  // namespace cascade
