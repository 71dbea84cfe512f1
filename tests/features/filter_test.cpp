#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"

namespace cascade::test {
namespace {

std::vector<cv::Mat> bySharedArithmetic(const std::vector<cv::Mat>& kernels, const FilterOptions& options,
                                        const std::vector<cv::Mat>& images) {
  const FilterPlan plan =
      kernels.size() == 1 ? FilterPlan(kernels[0], options) : FilterPlan(kernels[0], kernels[1], options);
  const FilterWeights weights = plan.weights(plan.values.data());
  std::vector<cv::Mat> results;
  for (const cv::Mat& image : images) {
    const auto [source, corner] = plan.sourceOf(image);
    const FilterJob job =
        plan.jobOf(source, corner, results.emplace_back(image.size(), plan.resultType(image)));
    for (int y = 0; y < image.rows; ++y) {
      for (int x = 0; x < image.cols * image.channels(); ++x) job.store(x, y, weights.resultAt(job, x, y));
    }
  }
  return results;
}

}  // namespace

TEST_CASE("The GPU's filter arithmetic equals OpenCV's, when run on the CPU", "[long]") {
  checkFilters(bySharedArithmetic, 250);
}

TEST_CASE("Filters on the CPU pass every option on to OpenCV") { checkFilters(filterOn(Device("cpu")), 250); }

TEST_CASE("Filters on the CPU read and write views") { checkFiltersOnViews(Device("cpu"), 48, 20'000); }

TEST_CASE("Convolution copies the kernel onto an impulse, and correlation turns it") {
  const cv::Mat1f kernel({2, 3}, {1, 2, 3, 4, 5, 6});
  cv::Mat1f impulse = cv::Mat1f::zeros(8, 8);
  impulse(4, 4) = 1;
  CHECK(areIdentical(
      Filter(kernel, {.anchor = {0, 0}, .convolve = true}).apply({impulse})[0](cv::Rect(4, 4, 3, 2)),
      kernel));
  CHECK(areIdentical(Filter(kernel, {.anchor = {0, 0}}).apply({impulse})[0](cv::Rect(2, 3, 3, 2)),
                     cv::Mat1f({2, 3}, {6, 5, 4, 3, 2, 1})));
}

TEST_CASE("A NaN under a zero of the kernel does not spread") {
  cv::Mat1f image = cv::Mat1f::ones(5, 5);
  image(2, 2) = NAN;
  const cv::Mat1f result = bySharedArithmetic({cv::Mat1f({1, 3}, {1, 0, 0})}, {}, {image})[0];
  CHECK((std::isnan(result(2, 3)) && result(2, 2) == 1 && result(2, 1) == 1));
}

TEST_CASE("Filters refuse what OpenCV refuses") {
  const cv::Mat kernel = cv::Mat1f::ones(3, 3);
  CHECK_CONTAINS(errorOf([&] { Filter(kernel, {.border = cv::BORDER_WRAP}); }), "not number 3");
  CHECK_CONTAINS(errorOf([&] { Filter(kernel, {.anchor = {3, 0}}); }), "outside the kernel");
  CHECK_CONTAINS(errorOf([&] { Filter(kernel, {.depth = CV_8U}).apply({kernel}); }),
                 "only a separable filter");
  CHECK_CONTAINS(errorOf([&] { Filter(kernel).apply({cv::Mat1d(kernel)}); }), "not CV_64FC1");
  CHECK_CONTAINS(errorOf([&] { Filter::separable(kernel, kernel.row(0)); }), "one row or one column");
  CHECK_CONTAINS(errorOf([] { Filter(cv::Mat1f(1, 256, 1.F)).apply({}); }), "the limit is 255");
}

}  // namespace cascade::test
