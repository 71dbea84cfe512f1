#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <array>
#include <mutex>
#include <opencv2/imgproc.hpp>

#include "features/hog/hog_engine.hpp"
#include "features/hog/vote_row.hpp"
#include "features/opencv_view.hpp"

namespace cascade {
namespace {

/// The votes of `height` rows of the field's region, from `top` on.
VoteArrays votesOfRows(const HogRules& rules, const HogField& field, const cv::Mat& level, int top,
                       int height) {
  std::array<float, 256> values{};
  for (int sample = 0; sample < 256; ++sample) values[sample] = rules.valueOf(sample);
  const int width = field.region.width;
  const int channels = level.channels();
  std::vector<int> columns(width + 2);
  for (int x = 0; x < width + 2; ++x) columns[x] = channels * mirrored(field.region.x + x - 1, level.cols);

  cv::Mat1f recent(3, channels * (width + 2));
  VoteArrays votes(static_cast<size_t>(width) * height);
  for (int y = 0; y < height + 2; ++y) {
    const uint8_t* samples = level.ptr(mirrored(field.region.y + top + y - 1, level.rows));
    float* target = recent[y % 3];
    for (int channel = 0; channel < channels; ++channel) {
      for (const int column : columns) *target++ = values[samples[column + channel]];
    }
    if (y < 2) continue;
    voteRow(rules, {recent[(y - 2) % 3], recent[(y - 1) % 3], recent[y % 3], width, channels}, field.scalar,
            votes, static_cast<size_t>(width) * (y - 2));
  }
  return votes;
}

class CpuHog final : public HogEngine {
 public:
  explicit CpuHog(const HogPlan& plan) : plan_(plan) {}

  void describeAsync(const HogBatch& batch, const std::vector<cv::Mat>& descriptors) override {
    const int values = plan_.rules.blockValues;
    forEachWindow(batch, [&](int number, const cv::Mat1f& blocks, int window) {
      const HogField& field = batch.fields[number];
      float* target = asRaster(descriptors[field.image]).row<float>(field.firstRow + window);
      for (int x = 0; x < plan_.blocksInWindow.width; ++x) {
        for (int y = 0; y < plan_.blocksInWindow.height; ++y) {
          target = blocks.empty()
                       ? std::fill_n(target, values, 0.F)
                       : std::copy_n(blocks[0] + field.blockOf(window, x, y) * values, values, target);
        }
      }
    });
  }

  void scoreAsync(const HogBatch& batch, double threshold) override {
    const WindowScorer scorer = plan_.scorer(plan_.model.weights.data());
    std::mutex adding;
    hits_.clear();
    forEachWindow(batch, [&](int number, const cv::Mat1f& blocks, int window) {
      const double score =
          scorer.scoreOf(batch.fields[number], window, blocks[0], scorer.rules.blockValues, 1);
      if (score < threshold) return;
      const std::lock_guard lock(adding);
      hits_.push_back({number, window, score});
    });
  }

  std::vector<HogHit> takeHits() override { return std::move(hits_); }

 private:
  /// Calls `work` for every window, on all threads.
  template <class Work>
  void forEachWindow(const HogBatch& batch, const Work& work) const {
    tbb::parallel_for(0, static_cast<int>(batch.fields.size()), [&](int number) {
      const HogField& field = batch.fields[number];
      // Isolated, or a waiting thread would start other fields and hold all their blocks at once.
      tbb::this_task_arena::isolate([&] {
        const cv::Mat1f blocks = blocksOf(field, batch.images[field.image]);
        tbb::parallel_for(0, static_cast<int>(field.windows.area()),
                          [&](int window) { work(number, blocks, window); });
      });
    });
  }

  /// A row for each block.
  cv::Mat1f blocksOf(const HogField& field, const cv::Mat& image) const {
    if (field.blocks.area() == 0) return {};
    cv::Mat level;
    if (asSize(image.size()) == field.level) {
      level = image;
    } else {
      cv::resize(image, level, {field.level.width, field.level.height}, 0, 0, cv::INTER_LINEAR_EXACT);
    }
    cv::Mat1f blocks(static_cast<int>(field.blocks.area()), plan_.rules.blockValues);
    // A band's votes stay in the cache, and few of its rows are also the next band's.
    const int bandRows = divideUp(6 * plan_.model.block.height, field.step.height);
    tbb::parallel_for(0, field.blocks.height, bandRows, [&](int first) {
      const int count = std::min(bandRows, field.blocks.height - first);
      const VoteArrays votes = votesOfRows(plan_.rules, field, level, first * field.step.height,
                                           (count - 1) * field.step.height + plan_.model.block.height);
      for (int row = 0; row < count; ++row)
        fillBlockRow(field, votes, row * field.step.height, blocks[(first + row) * field.blocks.width]);
    });
    return blocks;
  }

  /// Each tap goes to many blocks before the next, so that no addition waits for the one before.
  void fillBlockRow(const HogField& field, const VoteArrays& votes, size_t top, float* blocks) const {
    const HogRules rules = plan_.rules;
    const size_t values = rules.blockValues;
    const size_t step = field.step.width;
    std::fill_n(blocks, field.blocks.width * values, 0.F);
    constexpr int blocksAtOnce = 32;
    for (int first = 0; first < field.blocks.width; first += blocksAtOnce) {
      const int end = std::min(first + blocksAtOnce, field.blocks.width);
      for (size_t cell = 0; cell + 1 < plan_.tapStarts.size(); ++cell) {
        for (int i = plan_.tapStarts[cell]; i < plan_.tapStarts[cell + 1]; ++i) {
          const CellTap tap = plan_.taps[i];
          const size_t pixel = (top + tap.y) * field.region.width + tap.x;
          for (int x = first; x < end; ++x)
            rules.addVote(votes[pixel + x * step], tap.weight, blocks + x * values + cell * rules.bins, 1);
        }
      }
      for (int x = first; x < end; ++x) rules.normalise(blocks + x * values, 1);
    }
  }

  const HogPlan& plan_;
  std::vector<HogHit> hits_;
};

}  // namespace

std::unique_ptr<HogEngine> makeCpuHog(const HogPlan& plan) { return std::make_unique<CpuHog>(plan); }

}  // namespace cascade
