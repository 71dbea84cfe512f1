#pragma once

// Passes over images and videos of any length, with only a few pictures in memory.

#include <functional>
#include <optional>
#include <stop_token>

#include "samples/dataset/image_set.hpp"

namespace cascade {

struct Picture {
  size_t entry = 0;              ///< its place in the set
  std::optional<int64_t> frame;  ///< in a video, from 0
  cv::Mat pixels;                ///< grey or BGR, unless asked for unchanged
  cv::Mat grey;                  ///< converted as detectMultiScale converts
  bool cutShort = false;
};

/// Runs on many threads. What it returns is called for one picture at a time, in their order.
using PictureWork = std::function<std::function<void()>(const Picture&)>;

/// Decodes and works on several pictures at once. Those that cannot be read give findings.
Findings forEachPicture(const ImageSet& set, const PictureWork& work, const std::stop_token& stop = {},
                        Channels channels = Channels::asStored);

/// The file's path, followed for a video by `#` and the frame's number.
std::string nameOf(const Picture& picture, const ImageSet& set);

}  // namespace cascade
