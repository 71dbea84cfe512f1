#include "samples/distortion/cutout.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "samples/dataset/boxes.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

Cutout joined(const cv::Mat& grey, const cv::Mat& opacity) {
  cv::Mat both;
  cv::merge(std::vector{grey, opacity}, both);
  Cutout cutout;
  cv::copyMakeBorder(both, cutout.pixels, 1, 1, 1, 1, cv::BORDER_CONSTANT);
  return cutout;
}

// Interpolation mixes in the transparent pixels beside an edge, so both kinds give those the edge's grey.

Cutout keyedByGrey(cv::Mat1b grey, const DistortionParams& params) {
  const int key = params.backgroundGrey;
  cv::Mat1b darkest;
  cv::Mat1b brightest;
  cv::erode(grey, darkest, {});
  cv::dilate(grey, brightest, {});
  cv::Mat1b opacity(grey.size(), 255);
  for (int i = 0; i < grey.rows * grey.cols; ++i) {
    if (std::abs(grey(i) - key) > params.backgroundTolerance) continue;
    opacity(i) = 0;
    // These wrap round, as they do in opencv_createsamples.
    const auto below = static_cast<uint8_t>(key - darkest(i));
    const auto above = static_cast<uint8_t>(brightest(i) - key);
    if (std::max(below, above) > params.backgroundTolerance)
      grey(i) = below >= above ? darkest(i) : brightest(i);
  }
  return joined(grey, opacity);
}

Cutout keyedByOpacity(const cv::Mat& grey, const cv::Mat& opacity) {
  // Wide enough for the taps of a large object that is shrunk to a window.
  const cv::Size reach(7, 7);
  cv::Mat weighted;
  cv::Mat weights;
  cv::multiply(grey, opacity, weighted, 1, CV_32F);
  cv::boxFilter(weighted, weighted, CV_32F, reach);
  cv::boxFilter(opacity, weights, CV_32F, reach);
  cv::Mat spread;
  cv::divide(weighted, cv::max(weights, 1e-3), spread, 1, CV_8U);
  grey.copyTo(spread, opacity);
  return joined(spread, opacity);
}

std::vector<Cutout> cutoutsOf(const ImageEntry& entry, const DistortionParams& params, Findings& findings,
                              const Log& log) {
  const cv::Mat grey = decodeEntry(entry, findings);
  if (!findings.empty()) return {};
  const cv::Mat opacity = entry.frame.owner ? cv::Mat() : decodeOpacity(entry.file);
  std::vector<Cutout> cutouts;
  for (const auto& [box, origin, label] : trainingBoxes(entry, grey.size(), findings)) {
    const Cutout& cutout = cutouts.emplace_back(opacity.size() == grey.size()
                                                    ? keyedByOpacity(grey(box).clone(), opacity(box).clone())
                                                    : keyedByGrey(grey(box).clone(), params));
    if (cv::sum(cutout.pixels)[1] == 0)
      log.warn("{} is wholly transparent; check `bgcolor` and `bgthresh`", origin);
  }
  return cutouts;
}

}  // namespace

std::vector<Cutout> makeCutouts(const ImageSet& set, const DistortionParams& params, const Log& log) {
  std::vector<std::pair<std::vector<Cutout>, Findings>> made(set.entries.size());
  tbb::parallel_for(size_t{0}, made.size(), [&](size_t i) {
    made[i].first = cutoutsOf(set.entries[i], params, made[i].second, log);
  });
  std::vector<Cutout> all;
  Findings findings = set.findings;
  for (auto& [cutouts, found] : made) {
    std::ranges::move(cutouts, std::back_inserter(all));
    std::ranges::move(found, std::back_inserter(findings));
  }
  if (all.empty()) failWith(fmt::format("{} gives no object", set.form), findings);
  warnOf(findings, log);
  return all;
}

}  // namespace cascade
