#pragma once

// The vector loops of HOG on the CPU.

#include <span>
#include <vector>

#include "features/base/processor.hpp"
#include "features/hog/hog_plan.hpp"

namespace cascade {

/// Votes as three arrays, which vector loops can fill.
struct VoteArrays {
  std::vector<float> first;
  std::vector<float> second;
  std::vector<int> bin;

  explicit VoteArrays(size_t count) : first(count), second(count), bin(count) {}
};

/// Three rows of sample values. Each has its channels one after another, with a column more at both ends.
struct ValueRows {
  const float* above = nullptr;
  const float* middle = nullptr;
  const float* below = nullptr;
  int width = 0;
  int channels = 1;
};

/// Writes the middle row's votes.
void voteRow(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes);

struct WeightedRun {
  const float* values = nullptr;
  float weight = 0;
};

inline constexpr size_t floatsAtOnce = size_t{4} * maxLanes;

/// Adds the runs up in their order. It reads and writes up to `floatsAtOnce` past `length`.
void sumRuns(std::span<const WeightedRun> runs, size_t length, float* sums);

/// `blocks` are the field's, one after another.
double scoreWindow(const WindowScorer& scorer, const HogField& field, int window, const float* blocks);

/// Computes the normalised HOG blocks in `tile`, a part of the field's grid of blocks. `blocks` has a row for
/// each block of the whole grid.
void fillBlockTile(const HogPlan& plan, const HogField& field, const cv::Mat& level, Rect tile,
                   cv::Mat1f& blocks);

}  // namespace cascade
