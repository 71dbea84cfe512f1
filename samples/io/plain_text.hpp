#pragma once

#include <string>
#include <string_view>

namespace cascade {

/// Users' text as XML, JSON, YAML and a line of a list can hold it: with `standIn` for each control
/// character, and for each byte that is no UTF-8.
std::string plainText(std::string_view text, std::string_view standIn);

}  // namespace cascade
