#include "apps/cascade_bench/benchmarks.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "features/base/opencv_objdetect.hpp"
#include "samples/dataset/picture_stream.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

cv::Mat copyIn(const Device& device, const cv::Mat& image, Memory memory) {
  cv::Mat copy;
  device.copyAsync(image, copy, memory);
  device.wait();
  return copy;
}

/// The median milliseconds of each. They take turns, so that a change in the machine's pace meets them all.
std::vector<double> timesInTurns(const std::vector<std::function<void()>>& works) {
  constexpr size_t turns = 5;
  std::vector<std::vector<double>> times(works.size());
  for (size_t i = 0; i < turns * works.size(); ++i)
    times[i % works.size()].push_back(RunTimes(works[i % works.size()], Seconds(0.04), SIZE_MAX, 3).median());
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[turns / 2]);
  }
  return medians;
}

/// Of one image, with the result in the same kind of memory.
std::function<void()> filtering(Filter& filter, const Device& device, const cv::Mat& image, Memory memory) {
  return [&, memory, images = std::vector{memory == Memory::host ? image : copyIn(device, image, memory)},
          results = std::vector<cv::Mat>()]() mutable {
    filter.applyAsync(images, results, memory);
    device.wait();
  };
}

cv::Mat benchNoise(cv::Size size, int type) {
  cv::Mat bytes(size, CV_8UC(CV_MAT_CN(type)));
  cv::RNG(1).fill(bytes, cv::RNG::UNIFORM, 0, 256);
  cv::Mat image;
  bytes.convertTo(image, type);
  return image;
}

}  // namespace

void benchHog(const std::string& picture, const Device& device) {
  HogModel model = Model::load("hog:daimler").data().hog;
  model.levels = 15;
  const HogSearch search{.hitThreshold = 1.5, .stride = {8, 8}, .scale = 1.1};
  Hog hog(model, device);
  cv::HOGDescriptor openCv(model.window, model.block, model.blockStride, model.cell, model.bins, 1,
                           model.sigma, cv::HOGDescriptor::L2Hys, model.clip, model.gamma, model.levels);
  openCv.setSVMDetector(model.weights);
  cv::Mat frame;
  cv::resize(firstFrameOf(picture), frame, {1024, 414});
  printTableHead({"HOG, ms", "device", "frames", "median", "99th percentile", "maximum", "OpenCV",
                  "its threads", "ratio", "boxes"});
  std::vector<std::pair<std::string, cv::Mat>> frames{{"grey", asGrey(frame)}, {"colour", frame}};
  if (device.description() != Device("cpu").description())
    frames.emplace_back("colour, pinned", copyIn(device, frame, Memory::pinned));
  for (const auto& named : frames) {
    const cv::Mat& image = named.second;
    const std::vector images{image};
    std::vector<HogDetection> ours;
    std::vector<cv::Rect> theirs;
    const RunTimes times([&] { ours = hog.detect(images, search).front(); }, Seconds(20), 10'000);
    const double openCvTime =
        RunTimes([&] {
          openCv.detectMultiScale(image, theirs, search.hitThreshold, search.stride, {}, search.scale);
        }).median();
    std::vector<cv::Rect> boxes(ours.size());
    std::ranges::transform(ours, boxes.begin(), &HogDetection::box);
    if (!std::ranges::is_permutation(boxes, theirs)) throw Error("OpenCV's HOG finds other boxes");
    printNow(fmt::format("| {} | {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.1f} | {} | {:.1f}× | {} |\n",
                         named.first, device.description(), times.count(), times.median(),
                         times.percentile99(), times.longest(), openCvTime, cv::getNumThreads(),
                         openCvTime / times.median(), ours.size()));
  }
}

void benchSurf(const std::string& list, const Device& device) {
  std::vector<cv::Mat> images;
  const ImageSet set = readDataset({{list}}, Purpose::pictures, {.listFolderFirst = true});
  const Findings findings = forEachPicture(set, [&](const Picture& picture) {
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

void benchFilters(const Device& device, const Device& automatic) {
  const std::string automaticDevice = automatic.description();  // which starts its GPU
  const cv::Mat1f kernel({3, 3}, {2, 0, -2, 4, 0, -4, 2, 0, -2});
  Filter whole(kernel, {}, device);
  Filter chosen(kernel, {}, automatic);
  Filter separable =
      Filter::separable(cv::Mat1f({1, 3}, {1, 0, -1}), cv::Mat1f({3, 1}, {2, 4, 2}), {}, device);
  printTableHead({"3×3 filter, µs", "type", "OpenCV", "auto, from host memory", "from host memory",
                  "from pinned memory", "on the device", "separable there", "a copy there"});
  // From 8191 columns on they are larger than any GPU's cache. Rows of an odd length are not aligned.
  std::vector<std::pair<cv::Size, int>> cases;
  for (const cv::Size size :
       {cv::Size(40, 30), {158, 118}, {629, 469}, {1280, 1024}, {3840, 2160}, {16384, 8192}, {16383, 8192}}) {
    for (const int type : {CV_8U, CV_32F}) cases.emplace_back(size, type);
  }
  for (const int width : {8192, 8191}) cases.emplace_back(cv::Size(width, 8192), CV_8UC3);
  for (const auto& [size, type] : cases) {
    const cv::Mat image = benchNoise(size, type);
    cv::Mat theirs;
    const auto byOpenCv = [&] { cv::filter2D(image, theirs, -1, kernel); };
    byOpenCv();
    for (Filter* filter : {&whole, &separable, &chosen}) {
      if (cv::norm(filter->apply({image}).front(), theirs, cv::NORM_INF) > 0)
        throw Error("OpenCV's filter gives other pixels");
    }
    const auto copy = [&, source = copyIn(device, image, Memory::gpu), target = cv::Mat()]() mutable {
      device.copyAsync(source, target, Memory::gpu);
      device.wait();
    };
    std::string row =
        fmt::format("| {}×{} | {} |", size.height, size.width, cv::typeToString(type).substr(3));
    for (const double time : timesInTurns({byOpenCv, filtering(chosen, automatic, image, Memory::host),
                                           filtering(whole, device, image, Memory::host),
                                           filtering(whole, device, image, Memory::pinned),
                                           filtering(whole, device, image, Memory::gpu),
                                           filtering(separable, device, image, Memory::gpu), copy}))
      row += fmt::format(" {:.1f} |", 1000 * time);
    printNow(row + "\n");
  }
  printNow(fmt::format("\nThe device is {}. `auto` has {}.\n", device.description(), automaticDevice));
}

}  // namespace cascade
