#pragma once

#include "samples/windows/crops.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

/// Whether OpenCV's Haar detector passes over such a window without judging it.
bool isTooFlatForHaar(const uint8_t* pixels, Size window);

/// Throws if the positives show nothing to learn, or nothing that a detector of this type could find.
void requireContrast(const Crops& positives, FeatureType type);

}  // namespace cascade
