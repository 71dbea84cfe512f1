#pragma once

#include <vector>

#include "features/hog/hog_arithmetic.hpp"

namespace cascade {

/// Votes as three arrays, which vector loops can fill.
struct VoteArrays {
  std::vector<float> first;
  std::vector<float> second;
  std::vector<int> bin;

  explicit VoteArrays(size_t count) : first(count), second(count), bin(count) {}
  Vote operator[](size_t at) const { return {first[at], second[at], bin[at]}; }
};

/// Three rows of sample values. Each has its channels one after another, with a column more at both ends.
struct ValueRows {
  const float* above = nullptr;
  const float* middle = nullptr;
  const float* below = nullptr;
  int width = 0;
  int channels = 1;
};

/// Writes the middle row's votes from place `first` on.
void voteRow(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes,
             size_t first);

}  // namespace cascade
