#include "features/hog/hog_rows.hpp"

#include <array>
#include <opencv2/core.hpp>

namespace cascade {
namespace {

/// Computes the orientation votes of the pixels in a strip of the field's region, from the top down.
class VoteStream {
 public:
  VoteStream(const HogRules& rules, const HogField& field, const cv::Mat& level, int left, int top, int width)
      : rules_(rules),
        scalar_{field.scalar.firstColumn - left, field.scalar.isShortRow},
        level_(level),
        top_(field.region.y + top - 1),
        columns_(width + 2),
        recent_(3, level.channels() * (width + 2)),
        votes_(width) {
    for (int sample = 0; sample < 256; ++sample) values_[sample] = rules.valueOf(sample);
    for (int x = 0; x < width + 2; ++x)
      columns_[x] = level.channels() * mirrored(field.region.x + left + x - 1, level.cols);
  }

  /// `y` counts from the strip's top, and must rise from call to call.
  const VoteArrays& row(int y) {
    for (next_ = std::max(next_, y); next_ < y + 3; ++next_) {
      const uint8_t* samples = level_.ptr(mirrored(top_ + next_, level_.rows));
      float* target = recent_[next_ % 3];
      for (int channel = 0; channel < level_.channels(); ++channel) {
        for (const int column : columns_) *target++ = values_[samples[column + channel]];
      }
    }
    const auto width = static_cast<int>(votes_.bin.size());
    voteRow(rules_, {recent_[y % 3], recent_[(y + 1) % 3], recent_[(y + 2) % 3], width, level_.channels()},
            scalar_, votes_);
    return votes_;
  }

 private:
  HogRules rules_;
  ScalarPart scalar_;
  cv::Mat level_;
  int top_;
  int next_ = 0;
  std::array<float, 256> values_{};
  std::vector<int> columns_;
  cv::Mat1f recent_;
  VoteArrays votes_;
};

/// The latest rows of votes, laid out so that vectors can sum many blocks' histograms at once. A pixel has a
/// value in every bin, 0 in all but two. A row is ordered by column modulo the step, then by bin, so the same
/// pixel of every block is one run of floats. Adding it gives the same bits as adding two votes a block.
class DenseVotes {
 public:
  DenseVotes(const HogModel& model, int step, int width)
      : bins_(model.bins),
        rows_(model.block.height),
        step_(step),
        pitch_(divideUp(width, step)),
        rowLength_(runLength() * std::min(step, model.block.width)),
        votes_(rows_ * rowLength_ + pitch_ + floatsAtOnce) {
    for (int x = 0; x < width; ++x) {
      if (x % step < model.block.width) columns_.emplace_back(x, placeOf(x));
    }
  }

  /// From one bin of a run to the next.
  size_t pitch() const { return pitch_; }
  size_t runLength() const { return pitch_ * bins_; }
  size_t placeOf(int x) const { return x % step_ * runLength() + x / step_; }
  float* row(int y) { return &votes_[y % rows_ * rowLength_]; }

  void put(int y, const VoteArrays& votes) {
    float* target = row(y);
    std::fill_n(target, rowLength_, 0.F);
    for (const auto& [x, place] : columns_) {
      const auto [first, second, bin] = Vote{votes.first[x], votes.second[x], votes.bin[x]};
      target[place + bin * pitch_] = first;
      target[place + (bin + 1 < bins_ ? bin + 1 : 0) * pitch_] = second;
    }
  }

 private:
  int bins_;
  int rows_;
  int step_;
  size_t pitch_;
  size_t rowLength_;
  std::vector<float> votes_;
  std::vector<std::pair<int, size_t>> columns_;  ///< that lie in a block, and their places
};

}  // namespace

void fillBlockTile(const HogPlan& plan, const HogField& field, const cv::Mat& level, Rect tile,
                   cv::Mat1f& blocks) {
  const HogRules rules = plan.rules;
  const cv::Size block = plan.model.block;
  const int width = (tile.width - 1) * field.step.width + block.width;
  VoteStream stream(rules, field, level, tile.x * field.step.width, tile.y * field.step.height, width);
  DenseVotes dense(plan.model, field.step.width, width);
  std::vector<size_t> places(block.width);
  for (int x = 0; x < block.width; ++x) places[x] = dense.placeOf(x);
  std::vector<const float*> rows(block.height);
  std::vector<WeightedRun> runs;
  std::vector<float> sums(dense.runLength() + floatsAtOnce);

  for (int row = 0, next = 0; row < tile.height; ++row) {
    const int top = row * field.step.height;
    for (next = std::max(next, top); next < top + block.height; ++next) dense.put(next, stream.row(next));
    for (int y = 0; y < block.height; ++y) rows[y] = dense.row(top + y);
    const int first = (tile.y + row) * field.blocks.width + tile.x;
    for (size_t cell = 0; cell + 1 < plan.tapStarts.size(); ++cell) {
      runs.resize(plan.tapStarts[cell + 1] - plan.tapStarts[cell]);
      std::ranges::transform(
          std::span(&plan.taps[plan.tapStarts[cell]], runs.size()), runs.begin(),
          [&](CellTap tap) { return WeightedRun{rows[tap.y] + places[tap.x], tap.weight}; });
      sumRuns(runs, dense.runLength(), sums.data());
      for (int x = 0; x < tile.width; ++x) {
        float* histogram = blocks[first + x] + cell * rules.bins;
        for (int bin = 0; bin < rules.bins; ++bin) histogram[bin] = sums[bin * dense.pitch() + x];
      }
    }
    for (int x = 0; x < tile.width; ++x) rules.normalise(blocks[first + x], 1);
  }
}

}  // namespace cascade
