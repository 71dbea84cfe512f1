#pragma once

// Made-up data for the demo and the tests: drawn faces among clutter. A seed fixes every pixel.

#include <filesystem>
#include <opencv2/core.hpp>

#include "samples/windows/window_set.hpp"

namespace cascade {

/// Shapes, lines and noise, with near misses such as blank ovals and pairs of dots.
cv::Mat drawClutter(Size size, cv::RNG& random);

/// Faces of varied shape, light and position, each on its own patch of clutter.
WindowSet drawFaceSamples(Size window, size_t count, cv::RNG& random);

struct Scene {
  cv::Mat image;
  std::vector<cv::Rect> faces;
};

Scene drawScene(cv::RNG& random);

struct TrainingSetPlan {
  Size window{24, 24};
  size_t positiveCount = 0;
  std::vector<Size> backgrounds;
  uint64_t seed = 1;
};

/// Writes positives.vec, bg.txt and the images that it lists.
void writeTrainingSet(const std::filesystem::path& folder, const TrainingSetPlan& plan);

/// How many of `faces` have one of `boxes` on them.
size_t countFound(const std::vector<cv::Rect>& faces, const std::vector<Rect>& boxes);

}  // namespace cascade
