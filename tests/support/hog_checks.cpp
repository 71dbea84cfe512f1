#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

// Ours are the values of OpenCV on x86, on every processor. OpenCV itself rounds otherwise on Arm.
#ifdef __x86_64__
constexpr bool roundsAsWeDo = true;
#else
constexpr bool roundsAsWeDo = false;
#endif

/// False where OpenCV's other rounding may flip a choice: of the share that a single bin keeps, or of the
/// strongest channel.
bool isComparable(const HogModel& model, const cv::Mat& image) {
  return roundsAsWeDo || (model.bins > 1 && (!model.gamma || image.channels() == 1));
}

cv::Size sizeBetween(int least, int most, cv::RNG& random) {
  const int width = random.uniform(least, most + 1);
  return {width, random.uniform(least, most + 1)};
}

cv::Size times(cv::Size size, cv::Size counts) {
  return {size.width * counts.width, size.height * counts.height};
}

HogModel randomHog(cv::RNG& random) {
  HogModel model;
  model.cell = sizeBetween(2, 8, random);
  model.block = times(model.cell, sizeBetween(1, 3, random));
  model.blockStride = sizeBetween(2, 8, random);
  model.window = model.block + times(model.blockStride, sizeBetween(0, 3, random));
  model.bins = std::array{1, 4, 7, 9, 9, 18, 70}[random(7)];
  if (model.bins * model.block.area() < 4 * model.cell.area()) model.bins = 5;
  model.sigma = random(2) == 0 ? -1 : random.uniform(1., 6.);
  model.gamma = random(2) == 0;
  model.signedGradient = random(2) == 0;
  return model;
}

void checkDescriptors(const cv::Mat& ours, const cv::Mat& theirs) {
  REQUIRE(ours.size() == theirs.size());
  CHECK(cv::norm(ours, theirs, cv::NORM_INF) <= (roundsAsWeDo ? 1e-6 : 1e-5));
}

void checkDetections(const std::vector<HogDetection>& ours, const std::vector<HogDetection>& theirs) {
  REQUIRE(ours.size() == theirs.size());
  CHECK(std::ranges::equal(ours, theirs, [](const HogDetection& a, const HogDetection& b) {
    return a.box == b.box && std::abs(a.score - b.score) <= 1e-5;
  }));
}

}  // namespace

cv::Mat clutterIn(int channels, cv::Size size, cv::RNG& random) {
  std::vector<cv::Mat> planes(channels);
  for (cv::Mat& plane : planes) plane = drawClutter(asSize(size), random);
  if (channels > 1 && random(2) == 0) planes[2 % channels] = 255 - planes[0];
  if (channels > 1 && random(2) == 0) random.fill(planes[1], cv::RNG::UNIFORM, 0, 256);
  cv::Mat image;
  cv::merge(planes, image);
  return image;
}

cv::Mat streetFrame(int number) {
  cv::VideoCapture video((dataFolder() / "vtest.avi").string());
  cv::Mat frame;
  for (int i = 0; i <= number; ++i) REQUIRE(video.read(frame));
  return frame;
}

bool areIdentical(const cv::Mat& first, const cv::Mat& second) {
  return first.size() == second.size() && first.type() == second.type() &&
         (first.empty() || cv::norm(first, second, cv::NORM_L1) == 0);
}

void checkHogDescriptors(const Device& device, int rounds) {
  cv::RNG random(11);
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    const HogModel model = round == 0 ? HogModel() : randomHog(random);
    HogWindows windows;
    if (random(3) > 0) windows.stride = sizeBetween(1, 12, random);
    if (random(2) > 0) windows.padding = sizeBetween(0, 40, random);
    for (int i = random(3) == 0 ? 9 : 0; i > 0; --i)
      windows.locations.emplace_back(sizeBetween(-12, 30, random));
    std::vector<cv::Mat> images;
    for (const int channels : {1, 3, 3}) {
      const cv::Size size = model.window + sizeBetween(0, 30, random);
      const cv::Rect view(cv::Point(sizeBetween(0, 9, random)), size);
      const cv::Mat parent = clutterIn(channels, cv::Size(view.br()) + sizeBetween(0, 9, random), random);
      images.push_back(random(2) == 0 ? parent : parent(view));
    }
    const std::vector<cv::Mat> ours = Hog(model, device).compute(images, windows);
    for (size_t i = 0; i < images.size(); ++i) {
      if (isComparable(model, images[i]))
        checkDescriptors(ours[i], OpenCvHog(model).compute(images[i], windows));
    }
  }
}

void checkHogDetection(const Device& device, int rounds) {
  cv::setNumThreads(1);
  cv::RNG random(12);
  size_t count = 0;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    HogModel model = randomHog(random);
    model.levels = random.uniform(1, 12);
    model.weights.resize(model.descriptorSize() + random(2));
    random.fill(model.weights, cv::RNG::NORMAL, 0, 0.2);
    const HogSearch search{.hitThreshold = round == 0 ? -100 : random.uniform(0., 0.5),
                           .stride = round == 0 ? cv::Size(1, 2) : cv::Size(2 << random(3), 2 << random(3)),
                           .padding = sizeBetween(0, 16, random),
                           .scale = std::array{1., 1.01, 1.05, 1.3, 2.}[random(5)],
                           .groupThreshold = round % 3};
    const std::vector<cv::Mat> images{clutterIn(1, sizeBetween(60, 130, random), random),
                                      clutterIn(3, {150, 110}, random)(cv::Rect(3, 5, 128, 96))};
    const auto ours = Hog(model, device).detect(images, search);
    for (size_t i = 0; i < images.size(); ++i) {
      if (isComparable(model, images[i]))
        checkDetections(ours[i], OpenCvHog(model).detect(images[i], search));
      count += ours[i].size();
    }
  }
  CHECK(count > 4096);
}

void checkHogOnStreet(const Device& device) {
  const cv::Mat frame = streetFrame(20);
  cv::setNumThreads(1);
  for (const bool gamma : {true, false}) {
    const cv::Mat view = frame(cv::Rect(130, 80, 64, 128));
    checkDescriptors(Hog({.gamma = gamma}, device).compute({view}).front(),
                     OpenCvHog(HogModel{.gamma = gamma}).compute(view));
  }
  HogModel reported = daimlerPeopleDetector();
  reported.levels = 15;
  cv::Mat wide;
  cv::resize(frame, wide, {1024, 414});
  for (const auto& [model, image, search] :
       {std::tuple(peopleDetector(), frame, HogSearch{.padding = {16, 16}}),
        {reported, wide, {.hitThreshold = 1.5, .stride = {8, 8}, .scale = 1.1}},
        {reported, frame, {.hitThreshold = 1, .scale = 1.2, .groupThreshold = 0}}}) {
    const std::vector<HogDetection> ours = Hog(model, device).detect({image}, search).front();
    CHECK((!ours.empty() || image.data == wide.data));
    checkDetections(ours, OpenCvHog(model).detect(image, search));
  }
}

void checkChainOnDevice(const Device& device) {
  cv::RNG random(13);
  const cv::Mat kernel = cv::Mat1f(3, 3, 1 / 9.F);
  const HogModel model{.window = {32, 24}};
  Filter blur(kernel, {}, device);
  Hog hog(model, device);
  std::vector<cv::Mat> images{device.allocate({64, 48}, CV_8UC3, Memory::pinned),
                              device.allocate({45, 33}, CV_8U, Memory::pinned)};
  std::vector<cv::Mat> blurred;
  std::vector<cv::Mat> descriptors;
  const uint8_t* firstPlace = nullptr;
  for (int round = 0; round < 3; ++round) {
    for (cv::Mat& image : images) clutterIn(image.channels(), image.size(), random).copyTo(image);
    blur.applyAsync(images, blurred, Memory::gpu);
    blur.applyAsync(blurred, blurred);
    const cv::Rect view(2, 3, 40, 28);
    hog.computeAsync({blurred[0](view), blurred[1](view)}, descriptors, {}, Memory::gpu);
    if (round == 0) firstPlace = descriptors[0].data;
    CHECK(descriptors[0].data == firstPlace);
    for (size_t i = 0; i < images.size(); ++i) {
      cv::Mat ours;
      device.copyAsync(descriptors[i], ours, Memory::pinned);
      device.wait();
      cv::Mat once;
      cv::Mat twice;
      cv::filter2D(images[i], once, -1, kernel);
      cv::filter2D(once, twice, -1, kernel);
      checkDescriptors(ours, OpenCvHog(model).compute(twice(view)));
    }
  }
}

}  // namespace cascade::test
