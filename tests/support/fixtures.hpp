#pragma once

#include <functional>
#include <opencv2/core.hpp>

#include "apps/common/child_process.hpp"
#include "samples/windows/image_store.hpp"
#include "samples/windows/vec_file.hpp"
#include "samples/windows/window_set.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade::test {

/// Runs `body` once with each instruction set that this processor has.
void forEachInstructionSet(const std::function<void()>& body);

/// OpenCV's own exact resize.
cv::Mat resized(const cv::Mat& image, Size size);
cv::Mat noise(Size size, cv::RNG& random);

/// Haar BASIC, Haar ALL and LBP.
std::vector<FeatureParams> featureKinds(Size window);

/// A stage of random trees that passes about half of all windows.
Stage randomStage(const FeaturePool& pool, int depth, cv::RNG& random);

/// Drawn faces, then as many patches of clutter, one of them flat.
WindowSet facesThenClutter(Size window, size_t countOfEach, cv::RNG& random);

inline WindowSet readVec(const std::filesystem::path& path, Size window) {
  return shapedAs(readVecRows(path), window, path);
}

inline size_t cachedBytes(const ImageStore& store) {
  size_t bytes = 0;
  for (const auto& background : store.backgrounds()) bytes += background.cached.view.size.area();
  return bytes;
}

/// Creates the folders on the way.
void put(const std::filesystem::path& file, std::string_view bytes);
void put(const std::filesystem::path& file, const cv::Mat& image);

/// Images of clutter, in memory and as listed files.
struct Backgrounds {
  Backgrounds(const std::vector<Size>& sizes, cv::RNG& random);

  ScratchFolder folder;
  std::vector<cv::Mat> images;
  ImageSet list;
};

}  // namespace cascade::test
