#include "samples/distortion/backdrops.hpp"

#include <fmt/format.h>

#include "features/base/opencv_view.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

Backdrops::Backdrops(ImageSet set, int longestSide, std::function<void(const ImageEntry&)> onPick)
    : set_(withBoxesJoined(std::move(set))),
      longestSide_(longestSide),
      onPick_(std::move(onPick)),
      useless_(size()) {}

cv::Mat Backdrops::largestBackground(const ImageEntry& entry, Size least) {
  cv::Mat image = decodeEntry(entry, set_.findings);
  if (image.empty()) return {};
  const std::vector<cv::Rect> parts = partsWithoutObjects(entry, image.size(), least);
  if (!parts.empty()) image = shrunkTo(image(parts.front()).clone(), longestSide_);
  if (!parts.empty() && asView(image).size.holds(least)) return image;
  set_.findings.push_back({Flaw::smallerThanWindow, entry.origin});
  return {};
}

cv::Mat Backdrops::pick(Size least, cv::RNG& random) {
  while (uselessCount_ < size()) {
    const size_t index = random.uniform(0, INT32_MAX) % size();
    if (useless_[index]) continue;
    onPick_(set_.entries[index]);
    if (cv::Mat image = largestBackground(set_.entries[index], least); !image.empty()) return image;
    useless_[index] = true;
    ++uselessCount_;
  }
  failWith(fmt::format("{} gives no usable background of at least {}x{} pixels", set_.form, least.width,
                       least.height),
           set_.findings);
}

}  // namespace cascade
