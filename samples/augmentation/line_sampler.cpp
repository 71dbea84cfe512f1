#include "samples/augmentation/line_sampler.hpp"

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "samples/augmentation/line_sampler.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Writes samples that all have four neighbours in the picture. Returns false if they are too few for a
/// vector.
bool sampleInside(ImageView image, Walk x, Walk y, std::span<uint8_t> samples) {
  const hn::CappedTag<int32_t, maxLanes> d;
  const hn::RebindToUnsigned<decltype(d)> places;
  const size_t lanes = hn::Lanes(d);
  if (samples.size() < lanes) return false;
  const auto byteOf = [&](auto words, int number) HWY_ATTR {
    return hn::And(hn::ShiftRightSame(hn::BitCast(d, words), 8 * number), hn::Set(d, 255));
  };
  const auto whole = [&](auto place) HWY_ATTR { return hn::BitCast(d, hn::ShiftRight<16>(place)); };
  const auto mix = [&](auto first, auto second, auto weight) HWY_ATTR {
    return hn::Add(hn::ShiftLeft<8>(first), hn::Mul(hn::Sub(second, first), weight));
  };
  const auto sampleFrom = [&](size_t first) HWY_ATTR {
    const auto along = [&](Walk walk) HWY_ATTR {
      const auto step = static_cast<uint32_t>(walk.step);
      return hn::Add(hn::Set(places, static_cast<uint32_t>(walk.start + first * step)),
                     hn::Mul(hn::Iota(places, 0), hn::Set(places, step)));
    };
    const auto across = along(x);
    const auto down = along(y);
    const auto offsets = hn::Add(hn::Mul(whole(down), hn::Set(d, image.size.width)), whole(across));
    // The upper pair starts a word and the lower pair ends one, so that neither word leaves the picture.
    const auto upper = hn::GatherOffset(d, reinterpret_cast<const int32_t*>(image.pixels), offsets);
    const auto lower = hn::GatherOffset(d, reinterpret_cast<const int32_t*>(image.row(1) - 2), offsets);
    const auto blended = mix(mix(byteOf(upper, 0), byteOf(upper, 1), byteOf(across, 1)),
                             mix(byteOf(lower, 2), byteOf(lower, 3), byteOf(across, 1)), byteOf(down, 1));
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<16>(hn::Add(blended, hn::Set(d, 32768)))), bytes,
               &samples[first]);
  };
  for (size_t first = 0; first + lanes < samples.size(); first += lanes) sampleFrom(first);
  sampleFrom(samples.size() - lanes);
  return true;
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(sampleInside);

namespace {

/// The part of a walk up to its next reflection, as it runs inside the picture.
struct Leg : Walk {
  /// `taken` steps of the walk lie behind.
  Leg(Walk walk, int64_t taken, int side) {
    const int64_t last = int64_t{side - 1} << 16;
    const int64_t place = walk.start + taken * walk.step;
    const int64_t inPeriod = std::abs(place) % (2 * last);
    start = last - std::abs(inPeriod - last);
    step = (place < 0) == (inPeriod > last) ? walk.step : -walk.step;
    if (start == last) return;
    length = step == 0 ? INT64_MAX : 1 + (step > 0 ? last - 1 - start : start) / std::abs(step);
  }

  ResizeTap tap(int64_t number) const {
    const int64_t place = start + number * step;
    return {static_cast<int>(place >> 16), static_cast<int>(place >> 8 & 255)};
  }

  int64_t length = 0;  ///< 0 on the last pixel, which has no neighbour after it
};

}  // namespace

void sampleLine(ImageView image, Walk x, Walk y, std::span<uint8_t> samples) {
  for (int64_t taken = 0; taken < std::ssize(samples);) {
    const Leg across(x, taken, image.size.width);
    const Leg down(y, taken, image.size.height);
    const int64_t count =
        std::clamp<int64_t>(std::min(across.length, down.length), 1, std::ssize(samples) - taken);
    const std::span part = samples.subspan(taken, count);
    // A single sample may lie on the last pixel.
    if (count == 1 || !HWY_DYNAMIC_DISPATCH(sampleInside)(image, across, down, part)) {
      for (int64_t i = 0; i < count; ++i) part[i] = resizedPixel(image, across.tap(i), down.tap(i));
    }
    taken += count;
  }
}

}  // namespace cascade
#endif
