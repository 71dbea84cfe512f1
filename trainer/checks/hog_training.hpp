#pragma once

#include "trainer/checks/check_context.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// A window of about the cascade's size, so that both find the same objects, with about 36 cells.
HogModel hogGeometryFor(Size cascadeWindow);

/// Fits HOG and a linear SVM to the positives and negatives of `sources`. The false alarms of the context's
/// models, and its own, are among its negatives.
HogModel trainHog(const TrainingSettings& sources, const CheckContext& context);

}  // namespace cascade
