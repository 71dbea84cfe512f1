#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "features/hog/hog_engine.hpp"
#include "features/hog/hog_rows.hpp"

namespace cascade {
namespace {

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
      const double score = scoreWindow(scorer, batch.fields[number], window, blocks[0]);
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
    // A tile is small enough for a row of blocks' votes to stay in the cache, yet overlaps the next little.
    constexpr Size tilePixels{256, 256};
    const int across = divideUp(field.blocks.width, divideUp(tilePixels.width, field.step.width));
    const int down = divideUp(field.blocks.height, divideUp(tilePixels.height, field.step.height));
    const auto cornerOf = [&](int64_t x, int64_t y) {
      return cv::Point(static_cast<int>(x * field.blocks.width / across),
                       static_cast<int>(y * field.blocks.height / down));
    };
    tbb::parallel_for(0, across * down, [&](int tile) {
      const int x = tile % across;
      const int y = tile / across;
      fillBlockTile(plan_, field, level, asRect({cornerOf(x, y), cornerOf(x + 1, y + 1)}), blocks);
    });
    return blocks;
  }

  const HogPlan& plan_;
  std::vector<HogHit> hits_;
};

}  // namespace

std::unique_ptr<HogEngine> makeCpuHog(const HogPlan& plan) { return std::make_unique<CpuHog>(plan); }

}  // namespace cascade
