#include "apps/cascade_bench/feature_bench.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "samples/image_file.hpp"
#include "samples/picture_stream.hpp"
#include "trainer/detection/opencv_detector.hpp"

namespace cascade {
namespace {

cv::Mat copyIn(const Device& device, const cv::Mat& image, Memory memory) {
  cv::Mat copy;
  device.copyAsync(image, copy, memory);
  device.wait();
  return copy;
}

/// Milliseconds for one image, with the result in the same kind of memory.
double filterTime(Filter& filter, const Device& device, const cv::Mat& image, Memory memory) {
  const std::vector images{copyIn(device, image, memory)};
  std::vector<cv::Mat> results;
  const auto apply = [&] {
    filter.applyAsync(images, results, memory);
    device.wait();
  };
  return RunTimes(apply, Seconds(0.3)).median();
}

cv::Mat benchNoise(cv::Size size, int type) {
  cv::Mat1b bytes(size);
  cv::RNG(1).fill(bytes, cv::RNG::UNIFORM, 0, 256);
  cv::Mat image;
  bytes.convertTo(image, type);
  return image;
}

}  // namespace

void benchHog(const std::string& picture, const Device& device) {
  HogModel model = daimlerPeopleDetector();
  model.levels = 15;
  const HogSearch search{.hitThreshold = 1.5, .stride = {8, 8}, .scale = 1.1};
  Hog hog(model, device);
  const OpenCvHog peer(model);
  cv::Mat frame;
  cv::resize(firstFrameOf(picture), frame, {1024, 414});
  printTableHead({"HOG, ms", "device", "frames", "median", "99th percentile", "maximum", "OpenCV",
                  "its threads", "ratio", "boxes"});
  for (const cv::Mat& image : {asGrey(frame), frame}) {
    const std::vector images{image};
    std::vector<HogDetection> ours;
    std::vector<HogDetection> theirs;
    const RunTimes times([&] { ours = hog.detect(images, search).front(); }, Seconds(20), 10'000);
    const double peerTime = RunTimes([&] { theirs = peer.detect(image, search); }).median();
    if (!std::ranges::is_permutation(ours, theirs, {}, &HogDetection::box, &HogDetection::box))
      throw Error("OpenCV's HOG finds other boxes");
    printNow(fmt::format("| {} | {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.1f} | {} | {:.1f}× | {} |\n",
                         image.channels() == 1 ? "grey" : "colour", device.description(), times.count(),
                         times.median(), times.percentile99(), times.longest(), peerTime, cv::getNumThreads(),
                         peerTime / times.median(), ours.size()));
  }
}

void benchSurf(const std::string& list, const Device& device) {
  std::vector<cv::Mat> images;
  const Findings findings = forEachPicture(
      readImageSets({list}, {.listFolderFirst = true}, Purpose::pictures), 1, [&](const Picture& picture) {
        cv::Mat resized;
        cv::resize(picture.grey, resized, {800, 600});
        return [&, resized] { images.push_back(resized); };
      });
  if (images.empty()) failWith("there is no image", findings);
  printTableHead({"SURF on", "batch", "images", "images a second", "keypoints an image"});
  std::vector devices{device};
  if (const Device cpu("cpu"); cpu.description() != device.description()) devices.push_back(cpu);
  for (const Device& each : devices) {
    Surf surf({.threshold = 400}, each);
    for (const size_t batch : {64, 1}) {
      const auto countFrom = [&](size_t first) {
        size_t count = 0;
        for (const SurfFeatures& found :
             surf.detect({images.begin() + first, images.begin() + std::min(first + batch, images.size())}))
          count += found.keypoints.size();
        return count;
      };
      countFrom(0);
      countFrom(0);
      size_t keypoints = 0;
      const Stopwatch watch;
      for (size_t first = 0; first < images.size(); first += batch) keypoints += countFrom(first);
      printNow(fmt::format("| {} | {} | {} | {:.1f} | {} |\n", each.description(), batch, images.size(),
                           static_cast<double>(images.size()) / watch.elapsed().count(),
                           keypoints / images.size()));
    }
  }
}

void benchFilters(const Device& device) {
  const cv::Mat1f kernel({3, 3}, {2, 0, -2, 4, 0, -4, 2, 0, -2});
  Filter whole(kernel, {}, device);
  Filter separable =
      Filter::separable(cv::Mat1f({1, 3}, {1, 0, -1}), cv::Mat1f({3, 1}, {2, 4, 2}), {}, device);
  printTableHead({"3×3 filter, µs", "type", "OpenCV", "from host memory", "from pinned memory",
                  "on the device", "separable there", "a copy there"});
  // The last is larger than any GPU's cache.
  for (const cv::Size size :
       {cv::Size(40, 30), {158, 118}, {629, 469}, {1280, 1024}, {3840, 2160}, {16384, 8192}}) {
    for (const int type : {CV_8U, CV_32F}) {
      const cv::Mat image = benchNoise(size, type);
      cv::Mat theirs;
      const double peerTime =
          RunTimes([&] { cv::filter2D(image, theirs, -1, kernel); }, Seconds(0.3)).median();
      for (Filter* filter : {&whole, &separable}) {
        if (cv::norm(filter->apply({image}).front(), theirs, cv::NORM_INF) > 0)
          throw Error("OpenCV's filter gives other pixels");
      }
      const auto copyTime = [&] {
        const cv::Mat source = copyIn(device, image, Memory::gpu);
        cv::Mat target;
        const auto copy = [&] {
          device.copyAsync(source, target, Memory::gpu);
          device.wait();
        };
        return RunTimes(copy, Seconds(0.3)).median();
      };
      std::string row = fmt::format("| {}×{} | {} |", size.height, size.width, type == CV_8U ? "8U" : "32F");
      for (const double time :
           {peerTime, filterTime(whole, device, image, Memory::host),
            filterTime(whole, device, image, Memory::pinned), filterTime(whole, device, image, Memory::gpu),
            filterTime(separable, device, image, Memory::gpu), copyTime()})
        row += fmt::format(" {:.1f} |", 1000 * time);
      printNow(row + "\n");
    }
  }
  printNow(fmt::format("\nThe device is {}.\n", device.description()));
}

}  // namespace cascade
