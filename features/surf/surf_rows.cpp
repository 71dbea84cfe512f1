#include "features/surf/surf_rows.hpp"

#include <array>
#include <vector>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/surf/surf_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

void respondSamples(const HessianFilter& given, const uint32_t* origin, int count,
                    float* __restrict responses) {
  const HessianFilter filter = given;
  // Steps that the compiler knows are loaded as vectors, and they are fifteen sixteenths of the samples.
  if (filter.step == 1) {
    for (int i = 0; i < count; ++i) responses[i] = filter.response(origin + i);
  } else if (filter.step == 2) {
    for (int i = 0; i < count; ++i) responses[i] = filter.response(origin + ptrdiff_t{2} * i);
  } else {
    for (int i = 0; i < count; ++i) responses[i] = filter.response(origin + i * filter.step);
  }
}

float angleAround(const SummedImage& image, const SurfTables& tables, const SurfPoint& point) {
  std::array<Wavelet, sectorCount> sectors{};
  for (const SurfTables::Offset offset : tables.wavelets) {
    const Wavelet wavelet = waveletOf(image, point, offset);
    // Only the sectors within 30° can take it.
    for (int near = -6; near <= 6; ++near) {
      const int sector = (wavelet.degrees / 5 + near + sectorCount) % sectorCount;
      sectors[sector].addIfInSector(wavelet, sector);
    }
  }
  return angleOfSectors(sectors.data());
}

/// One value for each of several rows of a window.
using RowLanes = std::array<float, maxLanes>;

/// `TurnedWindow::sample` in three loops, of which only the second is not vectorised.
HWY_NOINLINE void sampleRows(TurnedWindow window, RowLanes startX, RowLanes startY,
                             RowLanes* __restrict samples) {
  for (int column = 0; column < window.side(); ++column) {
    int offsets[maxLanes];
    int reaches[maxLanes];
    float across[maxLanes];
    float down[maxLanes];
    uint32_t pixels[maxLanes];
    for (int i = 0; i < maxLanes; ++i) {
      const TurnedWindow::Position at = window.positionOf({startX[i], startY[i]}, column);
      const TurnedWindow::Place place = window.placeOf(at, window.reachAt(at));
      offsets[i] = place.offset;
      reaches[i] = place.reach;
      across[i] = place.across;
      down[i] = place.down;
    }
    for (int i = 0; i < maxLanes; ++i) pixels[i] = window.pixelsAt(offsets[i], reaches[i]);
    for (int i = 0; i < maxLanes; ++i)
      samples[column][i] = TurnedWindow::Place{0, 0, across[i], down[i]}.blend(pixels[i]);
  }
}

/// `weightedRow`, for the rows of all lanes.
void sumColumns(const AreaSpan& columns, const RowLanes* samples, float* sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, maxLanes> floats;
  for (size_t lane = 0; lane < maxLanes; lane += hn::Lanes(floats)) {
    auto sum = hn::Zero(floats);
    for (int i = 0; i < columns.count; ++i) {
      sum = hn::Add(sum, hn::Mul(hn::LoadU(floats, &samples[columns.first + i][lane]),
                                 hn::Set(floats, columns.weightOf(i))));
    }
    hn::StoreU(sum, floats, sums + lane);
  }
}

std::array<uint8_t, patchSide * patchSide> patchOf(const TurnedWindow& window) {
  const int side = window.side();
  std::array<AreaSpan, patchSide> spans;
  for (int i = 0; i < patchSide; ++i) spans[i] = AreaSpan(side, i);
  std::vector<RowLanes> samples(side);
  const size_t pitch = roundUp(side, maxLanes);
  std::vector<float> rowSums(patchSide * pitch);
  TurnedWindow::RowStart start = window.firstRow();
  for (int top = 0; top < side; top += maxLanes) {
    RowLanes startX{};
    RowLanes startY{};
    for (int i = 0; i < maxLanes; ++i, start = window.rowAfter(start)) {
      startX[i] = start.x;
      startY[i] = start.y;
    }
    sampleRows(window, startX, startY, samples.data());
    for (int x = 0; x < patchSide; ++x) sumColumns(spans[x], samples.data(), &rowSums[x * pitch + top]);
  }
  std::array<uint8_t, patchSide * patchSide> patch{};
  for (size_t i = 0; i < patch.size(); ++i) {
    const AreaSpan& rows = spans[i / patchSide];
    patch[i] =
        patchPixel(side, rows, [&](int row) { return rowSums[i % patchSide * pitch + rows.first + row]; });
  }
  return patch;
}

void describeOnePoint(const SummedImage& image, const SurfTables& tables, bool upright, bool extended,
                      SurfPoint& point, float* descriptor) {
  point.angle = upright ? uprightAngle : angleAround(image, tables, point);
  const auto patch = patchOf({image.pixels, point, upright});
  const int perRegion = extended ? 8 : 4;
  for (int region = 0; region < regionCount; ++region)
    describeRegion(patch.data(), tables, region, extended, descriptor + region * perRegion);
  const float scale = unitScale(descriptor, regionCount * perRegion);
  for (int i = 0; i < regionCount * perRegion; ++i) descriptor[i] *= scale;
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(respondSamples);
HWY_EXPORT(describeOnePoint);

void respondRow(const HessianFilter& filter, const uint32_t* origin, int count, float* responses) {
  HWY_DYNAMIC_DISPATCH(respondSamples)(filter, origin, count, responses);
}

void describePoint(const SummedImage& image, const SurfTables& tables, bool upright, bool extended,
                   SurfPoint& point, float* descriptor) {
  HWY_DYNAMIC_DISPATCH(describeOnePoint)(image, tables, upright, extended, point, descriptor);
}

}  // namespace cascade
#endif
