#pragma once

#include <string_view>

namespace cascade {

/// The text of detect.py, from which CMake makes this function.
std::string_view detectScript();

}  // namespace cascade
