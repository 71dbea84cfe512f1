#include "trainer/training/inputs/flat_positives.hpp"

#include <algorithm>

#include "features/base/errors.hpp"
#include "features/cascade/haar.hpp"

namespace cascade {

bool isTooFlatForHaar(const uint8_t* pixels, Size window) {
  return DetectionRules::normaliser(windowContrast(pixels, window)) >= DetectionRules::flatNormaliser(window);
}

void requireContrast(const Crops& positives, FeatureType type) {
  const WindowSet& windows = positives.windows;
  std::vector<size_t> flat;
  bool haarFindsAny = false;
  for (size_t i = 0; i < windows.size(); ++i) {
    const auto [darkest, brightest] = std::ranges::minmax(std::span(windows[i], windows.window().area()));
    // JPEG leaves a flat picture uneven by this much.
    if (brightest - darkest <= 2) flat.push_back(i);
    haarFindsAny = haarFindsAny || !isTooFlatForHaar(windows[i], windows.window());
  }
  if (2 * flat.size() > windows.size()) {
    throw Error(
        "{} of the {} positives are flat, with one grey all over; the first is {}. Training sees only grey. "
        "If the object is drawn in the alpha channel, put it on backgrounds with create-samples -img -bg",
        flat.size(), windows.size(), positives.origins[flat.front()]);
  }
  if (type == FeatureType::haar && !haarFindsAny) {
    throw Error(
        "all {} positives are too flat for Haar features: OpenCV's detector passes over windows that deviate "
        "by at most 10 grey levels. Use `feature_type` LBP, or raise the pictures' contrast",
        windows.size());
  }
}

}  // namespace cascade
