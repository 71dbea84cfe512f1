#pragma once

// OpenCV's videoio brings hundreds of megabytes of libraries, so it lives in a module that is loaded only
// when a video is read.

#include <functional>

#include "features/resize.hpp"

namespace cascade {

struct VideoLength {
  int64_t read = 0;
  int64_t stated = 0;  ///< by the container, often roughly; 0 or less if unknown
};

extern "C" void cascadeReadVideo(const char* path, int step, const std::function<void(ImageView)>& take,
                                 VideoLength& length);

}  // namespace cascade
