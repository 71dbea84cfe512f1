#include "features/surf/surf_orientation.hpp"

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/surf/surf_orientation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

float orientPoint(SummedImage image, const SurfTables& tables, SurfPoint point) {
  Wavelet wavelets[waveletCount];
  for (int i = 0; i < waveletCount; ++i) wavelets[i] = waveletOf(image, point, tables.wavelets[i]);
  // A loop of its own is vectorised.
  float degrees[waveletCount];
  for (int i = 0; i < waveletCount; ++i) degrees[i] = wavelets[i].degrees();

  const hn::CappedTag<float, maxLanes> floats;
  float rights[sectorCount + maxLanes];
  float ups[sectorCount + maxLanes];
  for (size_t first = 0; first < sectorCount; first += hn::Lanes(floats)) {
    const auto all = [&](float value) HWY_ATTR { return hn::Set(floats, value); };
    const auto middles = hn::Mul(hn::Iota(floats, first), all(5));
    auto right = all(0);
    auto up = all(0);
    for (int i = 0; i < waveletCount; ++i) {
      // As `isInSector`.
      const auto inside = hn::Gt(hn::AbsDiff(hn::AbsDiff(all(degrees[i]), middles), all(180)), all(150));
      right = hn::Add(right, hn::IfThenElseZero(inside, all(wavelets[i].right)));
      up = hn::Add(up, hn::IfThenElseZero(inside, all(wavelets[i].up)));
    }
    hn::StoreU(right, floats, rights + first);
    hn::StoreU(up, floats, ups + first);
  }
  return angleOfSectors([&](int sector) { return Wavelet{rights[sector], ups[sector]}; });
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(orientPoint);

float orientationOf(const SummedImage& image, const SurfTables& tables, const SurfPoint& point) {
  return HWY_DYNAMIC_DISPATCH(orientPoint)(image, tables, point);
}

}  // namespace cascade
#endif
