#pragma once

// Features and stages worked out pixel by pixel, without integral tables.

#include "trainer/model/cascade.hpp"

namespace cascade::test {

int plainBoxSum(const uint8_t* pixels, Size size, Rect box, bool tilted);
float plainHaarValue(const uint8_t* pixels, Size window, const HaarFeature& feature);
int plainLbpCode(const uint8_t* pixels, Size window, const LbpFeature& feature);

bool plainGoesLeft(const uint8_t* pixels, const FeaturePool& pool, const Split& split);
bool plainAccepts(const uint8_t* pixels, const FeaturePool& pool, const std::vector<Stage>& stages);

}  // namespace cascade::test
