#pragma once

#include "features/hog/hog_plan.hpp"

namespace cascade {

/// Writes the normalised blocks in `tile`, a part of the field's grid. `blocks` has a row for each in the
/// grid.
void fillBlockTile(const HogPlan& plan, const HogField& field, const cv::Mat& level, Rect tile,
                   cv::Mat1f& blocks);

}  // namespace cascade
