#include "features/surf/surf_rows.hpp"

#include <bit>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/surf/surf_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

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

void findRowMaxima(const float* responses, int pitch, int first, int end, float threshold,
                   std::vector<int>& columns) {
  const hn::CappedTag<float, maxLanes> floats;
  const int lanes = hn::Lanes(floats);
  columns.clear();
  for (int x = first; x < end; x += lanes) {
    const auto at = [&](int offset) HWY_ATTR { return hn::LoadU(floats, responses + x + offset); };
    const auto most = [&](int row) HWY_ATTR { return hn::Max(hn::Max(at(row - 1), at(row)), at(row + 1)); };
    const auto rival = hn::Max(hn::Max(hn::Max(at(-1), at(1)), hn::Set(floats, threshold)),
                               hn::Max(most(-pitch), most(pitch)));
    const auto beats = hn::And(hn::Gt(at(0), rival), hn::FirstN(floats, end - x));
    if (hn::AllFalse(floats, beats)) continue;
    uint8_t bits[8] = {};
    hn::StoreMaskBits(floats, beats, bits);
    for (unsigned left = bits[0] | bits[1] << 8; left != 0; left &= left - 1)
      columns.push_back(x + std::countr_zero(left));
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(respondSamples);
HWY_EXPORT(findRowMaxima);

void respondRow(const HessianFilter& filter, const uint32_t* origin, int count, float* responses) {
  HWY_DYNAMIC_DISPATCH(respondSamples)(filter, origin, count, responses);
}

void findMaxima(const float* responses, int pitch, int first, int end, float threshold,
                std::vector<int>& columns) {
  HWY_DYNAMIC_DISPATCH(findRowMaxima)(responses, pitch, first, end, threshold, columns);
}

}  // namespace cascade
#endif
