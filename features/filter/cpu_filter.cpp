#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "features/filter/filter_engine.hpp"

namespace cascade {
namespace {

class CpuFilter final : public FilterEngine {
 public:
  explicit CpuFilter(const FilterPlan& plan) : plan_(plan) {
    cv::Mat1f values(static_cast<int>(plan.values.size()), 1);
    std::ranges::copy(plan.values, values[0]);
    kernel_ =
        plan.separable ? cv::Mat(values.rowRange(0, plan.size.width)) : values.reshape(1, plan.size.height);
    if (plan.separable) column_ = values.rowRange(plan.size.width, values.rows).clone();
  }

  void applyAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results) override {
    if (images.size() == 1) return filterOne(images[0], results[0]);
    tbb::parallel_for(size_t{0}, images.size(), [&](size_t i) { filterOne(images[i], results[i]); });
  }

 private:
  void filterOne(const cv::Mat& image, const cv::Mat& result) const {
    if (image.isSubmatrix() && !asSize(image.size()).holds(asSize(plan_.size))) {
      // OpenCV loads only the rows that the kernel covers, though a mirrored border may need others.
      const auto [around, corner] = plan_.sourceOf(image);
      return filtered(around.clone(), {}, result.depth())(cv::Rect(corner, image.size())).copyTo(result);
    }
    // OpenCV reads rows as it writes others, so it could meet its own results.
    const cv::Mat target = filtered(image, sharesMemory(image, result) ? cv::Mat() : result, result.depth());
    if (target.data != result.data) target.copyTo(result);
  }

  cv::Mat filtered(const cv::Mat& image, cv::Mat target, int depth) const {
    const FilterOptions& options = plan_.options;
    if (plan_.separable) {
      cv::sepFilter2D(image, target, depth, kernel_, column_, options.anchor, options.delta, options.border);
    } else {
      cv::filter2D(image, target, depth, kernel_, options.anchor, options.delta, options.border);
    }
    return target;
  }

  const FilterPlan& plan_;
  cv::Mat kernel_;
  cv::Mat column_;
};

}  // namespace

std::unique_ptr<FilterEngine> makeCpuFilter(const FilterPlan& plan) {
  return std::make_unique<CpuFilter>(plan);
}

}  // namespace cascade
