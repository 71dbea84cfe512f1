#pragma once

#include "samples/io/output_guard.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// Writes one picture of the samples, enlarged by `scale`. Of more than fit, it shows an even choice.
/// Returns how many it shows.
size_t writeContactSheet(const OutputFile& file, const WindowSet& samples, double scale);

}  // namespace cascade
