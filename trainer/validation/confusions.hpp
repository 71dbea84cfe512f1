#pragma once

#include "trainer/validation/curve.hpp"

namespace cascade {

/// As in `Figures`.
using Confusions = std::vector<std::vector<size_t>>;

/// The boxes with the right label are matched first, so the diagonal has each class's hits.
Confusions confusionsOf(std::span<const ImageResult> images, size_t classCount, const Cutoff& cutoff,
                        double leastOverlap);

}  // namespace cascade
