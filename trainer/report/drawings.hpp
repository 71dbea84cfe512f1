#pragma once

#include "trainer/report/markup.hpp"
#include "trainer/validation/validation.hpp"

namespace cascade {

/// The image as an address that holds it. `format` is "png" or "jpeg".
std::string dataUrl(const cv::Mat& image, const std::string& format);

/// Precision against recall, and recall against false positives, with a line for each model.
void drawCurves(Markup parent, const ValidationResults& validation);

/// Each stage's features over the mean object. `id` must be unique in the page.
void drawFeatures(Markup parent, const ModelFigures& figures, const std::string& id);

}  // namespace cascade
