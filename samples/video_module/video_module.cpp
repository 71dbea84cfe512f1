#include "samples/video_module/video_module.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "features/opencv_view.hpp"

namespace cascade {

void cascadeReadVideo(const char* path, int step, const std::function<void(ImageView)>& take,
                      VideoLength& length) {
  cv::VideoCapture video(path, cv::CAP_FFMPEG);
  length = {0, static_cast<int64_t>(video.get(cv::CAP_PROP_FRAME_COUNT))};
  cv::Mat frame;
  cv::Mat grey;
  for (; video.grab(); ++length.read) {
    if (length.read % step != 0) continue;
    if (!video.retrieve(frame)) return;
    cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
    take(asView(grey));
  }
}

}  // namespace cascade
