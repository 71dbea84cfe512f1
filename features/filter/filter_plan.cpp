#include <algorithm>
#include <span>

#include "features/base/arguments.hpp"
#include "features/filter/filter_engine.hpp"

namespace cascade {
namespace {

bool isSampleType(int depth) {
  return depth == CV_8U || depth == CV_16U || depth == CV_16S || depth == CV_32F;
}

std::vector<float> kernelValues(const cv::Mat& kernel, bool turned) {
  constexpr int longest = 255;
  requireArgument(!kernel.empty() && kernel.dims == 2 && kernel.channels() == 1,
                  "a kernel needs at least one value, in one channel");
  requireArgument(std::max(kernel.cols, kernel.rows) <= longest,
                  "the kernel is {}x{}; the limit is {} a side", kernel.cols, kernel.rows, longest);
  const cv::Mat1f numbers = kernel;
  std::vector<float> values(numbers.begin(), numbers.end());
  requireArgument(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
                  "the kernel has a value that is not a finite 32-bit number");
  if (turned) std::ranges::reverse(values);
  return values;
}

}  // namespace

FilterPlan::FilterPlan(const cv::Mat& kernel, const FilterOptions& given)
    : values(kernelValues(kernel, given.convolve)), size(kernel.size()), options(given) {
  settle();
}

FilterPlan::FilterPlan(const cv::Mat& kernelX, const cv::Mat& kernelY, const FilterOptions& given)
    : values(kernelValues(kernelX, given.convolve)),
      size(static_cast<int>(kernelX.total()), static_cast<int>(kernelY.total())),
      separable(true),
      options(given) {
  std::ranges::copy(kernelValues(kernelY, given.convolve), std::back_inserter(values));
  requireArgument(std::min(kernelX.cols, kernelX.rows) == 1 && std::min(kernelY.cols, kernelY.rows) == 1,
                  "each kernel of a separable filter must be one row or one column");
  settle();
}

void FilterPlan::settle() {
  cv::Point& anchor = options.anchor;
  anchor = {anchor.x == -1 ? size.width / 2 : anchor.x, anchor.y == -1 ? size.height / 2 : anchor.y};
  requireArgument(cv::Rect({}, size).contains(anchor), "the anchor {},{} is outside the kernel of {}x{}",
                  anchor.x, anchor.y, size.width, size.height);
  if (options.convolve) anchor = cv::Point(size) - cv::Point(1, 1) - anchor;
  const int border = options.border & ~cv::BORDER_ISOLATED;
  requireArgument(border >= 0 && border <= cv::BORDER_REFLECT_101 && border != cv::BORDER_WRAP,
                  "a filter's border is constant, replicate, reflect or reflect-101, not number {}",
                  options.border);
  requireArgument(options.depth == -1 || isSampleType(options.depth), "a filter gives 8U, 16U, 16S or 32F");
  requireArgument(std::isfinite(static_cast<float>(options.delta)), "delta is not a finite 32-bit number");
}

int FilterPlan::resultType(const cv::Mat& image) const {
  // Not by requireArgument: naming the types would take a third as long as filtering a small image.
  if (!isSampleType(image.depth()) || image.channels() > 4)
    throw std::invalid_argument("a filter takes 8U, 16U, 16S or 32F with 1 to 4 channels, not " +
                                cv::typeToString(image.type()));
  const int depth = options.depth < 0 ? image.depth() : options.depth;
  if (!separable && image.depth() != CV_8U && depth != image.depth() && depth != CV_32F) {
    throw std::invalid_argument(fmt::format("as in OpenCV, only a separable filter turns {} into {}",
                                            cv::typeToString(image.type()),
                                            cv::typeToString(CV_MAKETYPE(depth, image.channels()))));
  }
  return CV_MAKETYPE(depth, image.channels());
}

Surrounded FilterPlan::sourceOf(const cv::Mat& image) const {
  return (options.border & cv::BORDER_ISOLATED) != 0 ? Surrounded{image, {}} : withSurroundings(image, size);
}

FilterJob FilterPlan::jobOf(const cv::Mat& source, cv::Point corner, const cv::Mat& result) const {
  return {asRaster(source),
          static_cast<SampleType>(source.depth()),
          corner.x - options.anchor.x,
          corner.y - options.anchor.y,
          static_cast<Border>(options.border & ~cv::BORDER_ISOLATED),
          asRaster(result),
          static_cast<SampleType>(result.depth())};
}

FilterWeights FilterPlan::weights(const float* valuesAt) const {
  const auto mirrors = [&](float sign) {
    const std::span column = std::span(values).last(size.height);
    return 2 * options.anchor.y + 1 == size.height &&
           std::equal(column.begin(), column.end(), column.rbegin(),
                      [&](float a, float b) { return a == sign * b; });
  };
  return {valuesAt, asSize(size), separable, mirrors(1) ? 1 : (mirrors(-1) ? -1 : 0),
          static_cast<float>(options.delta)};
}

}  // namespace cascade
