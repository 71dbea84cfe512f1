#pragma once

#include <cstdint>

namespace cascade {

enum class FeatureType : uint8_t { haar, lbp };
/// Each set of Haar features holds the one before. `all` adds the tilted ones.
enum class HaarMode : uint8_t { basic, core, all };

}  // namespace cascade
