#pragma once

// Each prints Markdown tables, and throws if a result differs from OpenCV's.

#include "gpu/interface/image_features.hpp"

namespace cascade {

/// The Daimler detector on the first frame of `picture`, at 1024×414.
void benchHog(const std::string& picture, const Device& device);

/// On the listed images, at 800×600. OpenCV's packages have no SURF, so our own on the CPU stands beside it.
void benchSurf(const std::string& list, const Device& device);

void benchFilters(const Device& device, const Device& automatic);

}  // namespace cascade
