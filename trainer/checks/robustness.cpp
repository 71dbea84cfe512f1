#include "trainer/checks/robustness.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/worker_pool.hpp"

namespace cascade {
namespace {

/// Each pixel counts by how much of it the disc covers.
cv::Mat1f discKernel(int radius) {
  constexpr int parts = 16;
  const int side = 2 * radius + 1;
  cv::Mat1f disc = cv::Mat1f::zeros(side, side);
  for (int y = 0; y < side * parts; ++y) {
    for (int x = 0; x < side * parts; ++x) {
      if (std::hypot(2 * x + 1 - side * parts, 2 * y + 1 - side * parts) <= 2 * radius * parts)
        ++disc(y / parts, x / parts);
    }
  }
  return disc / cv::sum(disc)[0];
}

struct RobustnessCounts {
  std::array<ScoreCount, degradations.size()> boxes = {};
  std::vector<double> found;  ///< each object's sharpness
  std::vector<double> missed;

  void add(const RobustnessCounts& other) {
    for (size_t i = 0; i < boxes.size(); ++i) boxes[i].add(other.boxes[i]);
    found.insert(found.end(), other.found.begin(), other.found.end());
    missed.insert(missed.end(), other.missed.begin(), other.missed.end());
  }
};

std::vector<RobustnessCounts> countDegraded(const CheckContext& context, std::vector<BasicFilter>& filters,
                                            const Picture& picture, const Truth& truth) {
  const ValidationSettings& options = context.validation.options;
  std::vector<RobustnessCounts> counts(context.detectors.size());
  for (size_t i = 0; i < degradations.size(); ++i) {
    throwIfStopped(context.runtime.stop);
    cv::Mat grey;
    cv::Mat coloured;
    for (size_t model = 0; model < counts.size(); ++model) {
      if (!context.detectors[model]) continue;
      const Contender& contender = context.contenderOf(model);
      const bool seesColour = contender.kind == DetectorKind::whole;
      cv::Mat& changed = seesColour ? coloured : grey;
      if (changed.empty()) changed = filters[i].apply({seesColour ? picture.pixels : picture.grey}).front();
      const std::vector<int> matches =
          matchDetections(contender.scored(context.detectors[model]->detect(changed, contender.settings)),
                          truth, options.leastOverlap);
      counts[model].boxes[i] = countMatches(matches);
      for (int object = 0; degradations[i].change == Change::none && object < std::ssize(truth.objects);
           ++object) {
        // Enlarged to the window, a small object would pass for a blurred one.
        const Rect box = truth.objects[object];
        if (!Size{box.width, box.height}.holds(context.windowOf(model))) continue;
        (std::ranges::count(matches, object) > 0 ? counts[model].found : counts[model].missed)
            .push_back(sharpnessOf(picture.grey, box, context.windowOf(model)));
      }
    }
  }
  return counts;
}

SharpnessSpread spreadOf(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const size_t count = values.size();
  return {count, {values[count / 4], values[count / 2], values[3 * count / 4]}};
}

}  // namespace

// All have fewer than 130 values, from where OpenCV takes an FFT and the devices could differ.
cv::Mat1f Degradation::kernel() const {
  const auto length = static_cast<int>(amount);
  const auto strength = static_cast<float>(amount);
  switch (change) {
    case Change::defocus: return discKernel(length);
    case Change::motionAcross: return cv::Mat1f(1, length, 1 / strength);
    case Change::motionDown: return cv::Mat1f(length, 1, 1 / strength);
    case Change::none: return cv::Mat1f::ones(1, 1);
    case Change::sharpen: break;
  }
  const cv::Mat1f binomial({3, 1}, {0.25F, 0.5F, 0.25F});
  cv::Mat1f unsharp = -strength * binomial * binomial.t();
  unsharp(1, 1) += 1 + strength;
  return unsharp;
}

double sharpnessOf(const cv::Mat& grey, Rect box, Size window) {
  cv::Mat pixels;
  cv::Mat laplacian;
  cv::resize(grey(asCvRect(box)), pixels, {window.width, window.height}, 0, 0, cv::INTER_AREA);
  cv::Laplacian(pixels, laplacian, CV_16S);
  const auto deviation = [](const cv::Mat& values) {
    cv::Scalar mean;
    cv::Scalar spread;
    cv::meanStdDev(values, mean, spread);
    return spread[0];
  };
  return deviation(laplacian) / std::max(1.0, deviation(pixels));
}

std::vector<Robustness> measureRobustness(const CheckContext& context) {
  WorkerPool<std::vector<BasicFilter>> filterSets([&] {
    const BasicDevice device = context.runtime.openDevice();
    std::vector<BasicFilter> filters;
    filters.reserve(degradations.size());
    for (const Degradation& degradation : degradations)
      filters.emplace_back(degradation.kernel(), FilterOptions(), device);
    return filters;
  });
  std::vector<RobustnessCounts> totals(context.detectors.size());
  const auto count = [&](const Picture& picture, const Truth& truth) {
    return [&, counts = filterSets.use([&](std::vector<BasicFilter>& filters) {
      return countDegraded(context, filters, picture, truth);
    })] {
      for (size_t model = 0; model < totals.size(); ++model) totals[model].add(counts[model]);
    };
  };
  context.set.forEach(count, context.runtime.stop);

  std::vector<Robustness> results;
  for (RobustnessCounts& total : totals) {
    Robustness& result = results.emplace_back();
    std::ranges::transform(total.boxes, result.points.begin(), [&](const ScoreCount& boxes) {
      const Curve curve({&boxes, 1}, context.validation.objectCount, context.validation.imageCount);
      return curve.points().empty() ? CurvePoint() : curve.points().front();
    });
    result.found = spreadOf(std::move(total.found));
    result.missed = spreadOf(std::move(total.missed));
  }
  return results;
}

}  // namespace cascade
