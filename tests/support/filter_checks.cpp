#include <opencv2/imgproc.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"

namespace cascade::test {
namespace {

cv::Mat randomKernel(cv::Size size, cv::RNG& random) {
  cv::Mat1f kernel(size);
  random.fill(kernel, cv::RNG::UNIFORM, -2. / size.area(), 4. / size.area());
  cv::Mat1f turned;
  cv::flip(kernel, turned, -1);
  switch (random(5)) {
    case 0: return (kernel + turned) / 2;
    case 1: return kernel - turned;
    case 2: return kernel.setTo(0, kernel < 0);
    default: return kernel;
  }
}

/// Some have rows that a GPU can load in runs, and some are smaller than the kernel.
cv::Mat randomImage(int type, int extraSide, cv::RNG& random) {
  const int width = random(2) == 0 ? 8 * random.uniform(1, 12) : random.uniform(1, 90);
  cv::Mat image(extraSide + random.uniform(1, 45), extraSide + width, type);
  const int most = image.depth() == CV_8U || image.depth() == CV_32F ? 256 : 32768;
  random.fill(image, cv::RNG::UNIFORM, image.depth() == CV_16S ? -most : 0, most);
  if (random(3) > 0) return image;
  const auto part = [&](int length) {
    const int first = random.uniform(0, length / 2 + 1);
    return cv::Range(first, random.uniform(first + 1, length + 1));
  };
  const cv::Range rows = part(image.rows);
  return image(rows, random(2) == 0 ? cv::Range::all() : part(image.cols));
}

cv::Mat filteredByOpenCv(std::vector<cv::Mat> kernels, FilterOptions options, const cv::Mat& image,
                         cv::Size size) {
  if (image.isSubmatrix() && (options.border & cv::BORDER_ISOLATED) == 0) {
    // By way of the parent, since OpenCV reads stale memory for some views that are smaller than the kernel.
    const auto [parent, corner] = withSurroundings(image, {1000, 1000});
    return filteredByOpenCv(kernels, options, parent.clone(), size)(cv::Rect(corner, image.size()));
  }
  if (options.convolve) {
    for (cv::Mat& kernel : kernels) cv::flip(std::exchange(kernel, {}), kernel, -1);
    options.anchor = {size.width - 1 - (options.anchor.x < 0 ? size.width / 2 : options.anchor.x),
                      size.height - 1 - (options.anchor.y < 0 ? size.height / 2 : options.anchor.y)};
  }
  cv::Mat result;
  if (kernels.size() == 1) {
    cv::filter2D(image, result, options.depth, kernels[0], options.anchor, options.delta, options.border);
  } else {
    cv::sepFilter2D(image, result, options.depth, kernels[0], kernels[1], options.anchor, options.delta,
                    options.border);
  }
  return result;
}

}  // namespace

FilterUnderTest filterOn(const Device& device, Memory ofResults) {
  return [=](const std::vector<cv::Mat>& kernels, const FilterOptions& options,
             const std::vector<cv::Mat>& images) {
    Filter filter = kernels.size() == 1 ? Filter(kernels[0], options, device)
                                        : Filter::separable(kernels[0], kernels[1], options, device);
    std::vector<cv::Mat> results;
    filter.applyAsync(images, results, ofResults);
    device.wait();
    return results;
  };
}

void checkFilters(const FilterUnderTest& filter, int rounds, int extraSide) {
  cv::RNG random(15);
  for (int round = 0; round < rounds; ++round) {
    const bool separable = round % 2 == 1;
    cv::Size size{3, 3};
    if (round % 8 >= 4) size = {random.uniform(1, 8), random.uniform(1, 8)};
    if (round % 32 >= 30) size = round % 128 >= 126 ? cv::Size(101, 90) : cv::Size(31, 31);
    std::vector<cv::Mat> kernels{randomKernel(separable ? cv::Size(size.width, 1) : size, random)};
    if (separable) kernels.push_back(randomKernel({1, size.height}, random));
    const int depth = std::array{CV_8U, CV_8U, CV_16U, CV_16S, CV_32F, CV_32F}[random(6)];
    FilterOptions options;
    if (random(3) == 0)
      options.depth = separable || depth == CV_8U ? std::array{CV_8U, CV_16S, CV_32F}[random(3)] : CV_32F;
    if (random(3) == 0) options.anchor = {random.uniform(0, size.width), random.uniform(0, size.height)};
    options.delta = random(2) == 0 ? 0 : random.uniform(-20., 20.);
    options.border = std::array{cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT,
                                cv::BORDER_REFLECT_101}[random(4)];
    if (random(4) == 0) options.border |= cv::BORDER_ISOLATED;
    options.convolve = random(3) == 0;
    std::vector<cv::Mat> images;
    for (const int channels : {1, 3, 4})
      images.push_back(randomImage(CV_MAKETYPE(depth, channels), extraSide, random));

    const std::vector<cv::Mat> ours = filter(kernels, options, images);
    for (size_t i = 0; i < images.size(); ++i) {
      const cv::Mat theirs = filteredByOpenCv(kernels, options, images[i], size);
      CAPTURE(round, i, size, depth, options.depth, options.anchor, options.border, images[i].size(),
              images[i].isSubmatrix());
      REQUIRE((ours[i].size() == theirs.size() && ours[i].type() == theirs.type()));
      // OpenCV takes an FFT for large kernels, and orders its sums in several ways where they are f32.
      const bool isExact =
          size.area() < 50 && (separable ? depth == CV_8U && theirs.depth() == CV_8U : depth != CV_32F);
      const double close = theirs.depth() == CV_32F
                               ? 1e-5 * (20 + cv::norm(images[i], cv::NORM_INF)) * (size.area() < 50 ? 1 : 10)
                               : 1;
      CHECK(cv::norm(ours[i], theirs, cv::NORM_INF) <= (isExact ? 0 : close));
    }
  }
}

void checkFiltersOnViews(const Device& device, int rounds, int samples) {
  cv::RNG random(16);
  for (int round = 0; round < rounds; ++round) {
    const int type = CV_8UC(1 + round % 4);
    const bool separable = round / 4 % 2 == 1;
    const bool isAligned = round / 8 % 3 == 0;
    std::vector<cv::Mat> kernels{randomKernel({3, separable ? 1 : 3}, random)};
    if (separable) kernels.push_back(randomKernel({1, 3}, random));
    FilterOptions options{.delta = random.uniform(-20., 20.),
                          .border = std::array{cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_REFLECT,
                                               cv::BORDER_REFLECT_101}[random(4)]};
    if (random(3) == 0) options.border |= cv::BORDER_ISOLATED;
    if (!isAligned && random(4) == 0) options.anchor = {random.uniform(0, 3), random.uniform(0, 3)};
    const int side = samples / 30'000 + random.uniform(1, random(2) == 0 ? 70 : 700);
    const int otherSide = samples / CV_MAT_CN(type) / side + random.uniform(1, 17);
    const cv::Size size = random(2) == 0 ? cv::Size(side, otherSide) : cv::Size(otherSide, side);
    const auto parentAndView = [&] {
      const int unit = isAligned ? 16 : 1;
      const cv::Point corner(unit * random(2) * random(17), random(3));
      cv::Mat parent(corner.y + size.height + random(3),
                     roundUp<int>(corner.x + size.width + random(2) * random(17), unit), type);
      random.fill(parent, cv::RNG::UNIFORM, 0, 256);
      return std::pair(parent, cv::Rect(corner, size));
    };
    const auto [source, from] = parentAndView();
    const auto [target, to] = parentAndView();
    cv::Mat sourceThere;
    cv::Mat targetThere;
    device.copyAsync(source, sourceThere, Memory::gpu);
    device.copyAsync(target, targetThere, Memory::gpu);
    Filter filter = separable ? Filter::separable(kernels[0], kernels[1], options, device)
                              : Filter(kernels[0], options, device);
    std::vector results{targetThere(to)};
    filter.applyAsync({sourceThere(from)}, results, Memory::gpu);
    cv::Mat ours;
    device.copyAsync(targetThere, ours);
    device.wait();
    filteredByOpenCv(kernels, options, source(from), {3, 3}).copyTo(target(to));
    CAPTURE(round, from, to, source.size(), target.size(), options.anchor, options.border);
    CHECK(areIdentical(ours, target));
  }
}

}  // namespace cascade::test
