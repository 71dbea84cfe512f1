#pragma once

#include "trainer/interface/tuning.hpp"
#include "trainer/validation/contender.hpp"

namespace cascade {

inline constexpr size_t mostTunedSettings = 1000;

/// The settings to try, all different. `usual` is the model without options, and `objects` are the sizes of
/// the true boxes. Throws if there are too many.
std::vector<DetectOptions> settingGrid(const Contender& usual, const TuneOptions& options,
                                       const std::vector<cv::Size>& objects);

/// Whether the two look at the same windows.
bool searchAlike(const Contender& first, const Contender& second);

}  // namespace cascade
