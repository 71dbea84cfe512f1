#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace cascade {

/// Of an even count, the upper of the two. There must be a value. Equal keys keep their order, so every
/// standard library gives the same.
template <class Value, class Key = std::identity>
Value medianOf(std::vector<Value> values, Key key = {}) {
  std::ranges::stable_sort(values, {}, key);
  return values[values.size() / 2];
}

}  // namespace cascade
