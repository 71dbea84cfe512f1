#include "samples/distortion/cutout.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "samples/distortion/warp_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int stretch = 128;
using Doubles = hn::CappedTag<double, 8>;
using Narrow = hn::Rebind<int32_t, Doubles>;

/// In three loops, of which only the middle one has to fetch pixel by pixel. The arithmetic is f64 and in
/// opencv_createsamples's order, since the results are truncated.
void warpStretch(const Cutout& cutout, const double* h, int y, const int* columns, int count, uint8_t* grey,
                 uint8_t* opacity) {
  const Doubles d;
  const Narrow narrow;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const int padded = roundUp(count, lanes);
  HWY_ALIGN int32_t places[stretch];
  HWY_ALIGN double across[stretch];
  HWY_ALIGN double down[stretch];
  std::fill(std::copy_n(columns, count, places), places + padded, 0);

  const auto size = cutout.size();
  for (int i = 0; i < padded; i += lanes) {
    const auto x = hn::PromoteTo(d, hn::Load(narrow, places + i));
    const auto row = [&](int first) HWY_ATTR {
      return hn::Add(hn::Add(hn::Mul(hn::Set(d, h[first]), x), hn::Set(d, h[first + 1] * y)),
                     hn::Set(d, h[first + 2]));
    };
    const auto u = hn::Div(row(0), row(6));
    const auto v = hn::Div(row(3), row(6));
    const auto corner = hn::Set(d, -1);  // of the border, where all is 0
    const auto inside =
        hn::And(hn::And(hn::Gt(u, corner), hn::Gt(v, corner)),
                hn::And(hn::Lt(u, hn::Set(d, size.width)), hn::Lt(v, hn::Set(d, size.height))));
    const auto left = hn::Floor(hn::IfThenElse(inside, u, corner));
    const auto top = hn::Floor(hn::IfThenElse(inside, v, corner));
    hn::Store(hn::IfThenElseZero(inside, hn::Sub(u, left)), d, across + i);
    hn::Store(hn::IfThenElseZero(inside, hn::Sub(v, top)), d, down + i);
    hn::Store(hn::DemoteTo(narrow, hn::Add(hn::Mul(top, hn::Set(d, cutout.pixels.cols)), left)), narrow,
              places + i);
  }

  HWY_ALIGN int32_t upper[stretch];  // two neighbours' grey and opacity
  HWY_ALIGN int32_t lower[stretch];
  const ptrdiff_t pitch = cutout.pixels.cols;
  const uint8_t* origin = cutout.pixels.ptr(1, 1);
  for (int i = 0; i < padded; ++i) {
    std::memcpy(upper + i, origin + 2 * places[i], sizeof(int32_t));
    std::memcpy(lower + i, origin + 2 * (places[i] + pitch), sizeof(int32_t));
  }

  const auto blendChannel = [&](int shift, uint8_t* target) HWY_ATTR {
    for (int i = 0; i < padded; i += lanes) {
      const auto along = [&](const int32_t* pairs) HWY_ATTR {
        const auto both = hn::ShiftRightSame(hn::Load(narrow, pairs + i), shift);
        const auto first = hn::And(both, hn::Set(narrow, 255));
        const auto step = hn::Sub(hn::And(hn::ShiftRight<16>(both), hn::Set(narrow, 255)), first);
        return hn::Add(hn::PromoteTo(d, first), hn::Mul(hn::Load(d, across + i), hn::PromoteTo(d, step)));
      };
      const auto above = along(upper);
      hn::Store(
          hn::DemoteTo(narrow, hn::Add(above, hn::Mul(hn::Load(d, down + i), hn::Sub(along(lower), above)))),
          narrow, places + i);
    }
    std::copy_n(places, count, target);
  };
  blendChannel(0, grey);
  blendChannel(8, opacity);
}

void warpColumns(const Cutout& cutout, const double* h, int y, const int* columns, int count, uint8_t* grey,
                 uint8_t* opacity) {
  for (int i = 0; i < count; i += stretch)
    warpStretch(cutout, h, y, columns + i, std::min(stretch, count - i), grey + i, opacity + i);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(warpColumns);

void warpRow(const Cutout& cutout, const cv::Matx33d& homography, int y, std::span<const int> columns,
             uint8_t* grey, uint8_t* opacity) {
  HWY_DYNAMIC_DISPATCH(warpColumns)(cutout, homography.val, y, columns.data(),
                                    static_cast<int>(columns.size()), grey, opacity);
}

}  // namespace cascade
#endif
