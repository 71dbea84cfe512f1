#include "features/surf/surf_rows.hpp"

#include <array>
#include <vector>

#include "features/vector_instructions.hpp"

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

/// `TurnedWindow::sample` in three loops, of which only the second is not vectorised.
HWY_NOINLINE void sampleRow(TurnedWindow window, TurnedWindow::RowStart row, float* __restrict samples) {
  constexpr int lanes = maxLanes;
  for (int first = 0; first < window.side(); first += lanes) {
    int offsets[lanes];
    int reaches[lanes];
    float across[lanes];
    float down[lanes];
    uint32_t pixels[lanes];
    for (int i = 0; i < lanes; ++i) {
      const TurnedWindow::Place place = window.placeOf(row, first + i);
      offsets[i] = place.offset;
      reaches[i] = place.reach;
      across[i] = place.across;
      down[i] = place.down;
    }
    for (int i = 0; i < lanes; ++i) pixels[i] = window.pixelsAt(offsets[i], reaches[i]);
    for (int i = 0; i < lanes; ++i)
      samples[first + i] = TurnedWindow::Place{0, 0, across[i], down[i]}.blend(pixels[i]);
  }
}

std::array<uint8_t, patchSide * patchSide> patchOf(const TurnedWindow& window) {
  const int side = window.side();
  std::array<AreaSpan, patchSide> spans;
  for (int i = 0; i < patchSide; ++i) spans[i] = AreaSpan(side, i);
  std::vector<float> samples(side + maxLanes);
  std::vector<std::array<float, patchSide>> rowSums(side);
  TurnedWindow::RowStart start = window.firstRow();
  for (auto& sums : rowSums) {
    sampleRow(window, start, samples.data());
    for (int x = 0; x < patchSide; ++x)
      sums[x] = weightedRow(spans[x], [&](int column) { return samples[column]; });
    start = window.rowAfter(start);
  }
  std::array<uint8_t, patchSide * patchSide> patch{};
  for (size_t i = 0; i < patch.size(); ++i) {
    const AreaSpan& rows = spans[i / patchSide];
    patch[i] = patchPixel(side, rows, [&](int row) { return rowSums[rows.first + row][i % patchSide]; });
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
