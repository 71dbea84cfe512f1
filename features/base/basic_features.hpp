#pragma once

// HOG, SURF and linear filters with the results of OpenCV's CPU functions. Programs include
// <train-cascade/image_features.hpp>, whose Device, Hog, Surf and Filter add the choice of a device to these.
//
// Every call takes a batch of images of any sizes. A call named ...Async may return before the work is done:
// leave its inputs and outputs alone until Device::wait or the matching finish call has returned. A Device,
// with the objects made on it, serves one thread at a time; give each thread its own.
// Wrong arguments throw std::invalid_argument, and a failing file or GPU std::runtime_error.

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace cascade {

class DeviceQueue;

/// Where a cv::Mat's data lies. Without a GPU all three are ordinary memory.
enum class Memory : uint8_t {
  host,
  pinned,  ///< host memory that is copied faster, and without blocking
  gpu,     ///< only this library and CUDA may touch it; OpenCV's functions cannot
};

/// The CPU, or a stream of work on one GPU. Copies share it.
class BasicDevice {
 public:
  explicit BasicDevice(std::shared_ptr<DeviceQueue> queue) : queue_(std::move(queue)) {}

  std::string description() const;
  cv::Mat allocate(cv::Size size, int type, Memory memory) const;
  /// Like every output below, `target` is kept if its size and type are right, and else made in `memory`.
  void copyAsync(const cv::Mat& source, cv::Mat& target, Memory memory = Memory::host) const;
  /// Waits for this stream alone.
  void wait() const;

 private:
  friend class BasicHog;
  friend class BasicSurf;
  friend class BasicFilter;

  std::shared_ptr<DeviceQueue> queue_;
};

/// The fields and defaults of cv::HOGDescriptor().
struct HogModel {
  cv::Size window{64, 128};
  cv::Size block{16, 16};
  cv::Size blockStride{8, 8};
  cv::Size cell{8, 8};
  int bins = 9;
  double sigma = -1;  ///< of a block's Gaussian; from the block's size unless positive
  double clip = 0.2;  ///< L2HysThreshold
  bool gamma = true;  ///< OpenCV's constructor that takes sizes has it off
  bool signedGradient = false;
  int levels = 64;
  std::vector<float> weights = {};  ///< of a linear SVM, with or without a last one for the bias

  size_t descriptorSize() const;

  /// The XML or YAML of cv::HOGDescriptor.
  static HogModel load(const std::string& file);
  /// XML, unless the name ends in .yml or .yaml.
  void save(const std::string& file) const;
};

/// The arguments of cv::HOGDescriptor::compute.
struct HogWindows {
  cv::Size stride = {};  ///< the cell size if 0×0
  cv::Size padding = {};
  std::vector<cv::Point> locations = {};  ///< if any, only these; one that does not fit gives zeros
};

/// The arguments of cv::HOGDescriptor::detectMultiScale.
struct HogSearch {
  double hitThreshold = 0;
  cv::Size stride = {};  ///< the block stride if 0×0
  cv::Size padding = {};
  double scale = 1.05;
  int groupThreshold = 2;  ///< a group needs more windows than this; 0 lists the windows ungrouped
  cv::Size minSize = {};   ///< levels with smaller boxes are left out
  cv::Size maxSize = {};   ///< and those with larger ones, unless this is 0×0
  int levels = 0;          ///< if above 0, in place of the model's
};

struct HogDetection {
  cv::Rect box;
  double score = 0;
  int windows = 1;  ///< how many were grouped into it

  bool operator==(const HogDetection& other) const {
    return box == other.box && score == other.score && windows == other.windows;
  }
};

/// Images are 8-bit grey or BGR.
class BasicHog {
 public:
  BasicHog(const HogModel& model, const BasicDevice& device);
  BasicHog(BasicHog&&) noexcept;
  BasicHog& operator=(BasicHog&&) noexcept;
  ~BasicHog();

  /// For each image, a CV_32F row for each window. As in OpenCV, a view's windows see the pixels around it.
  std::vector<cv::Mat> compute(const std::vector<cv::Mat>& images, const HogWindows& windows = {});
  void computeAsync(const std::vector<cv::Mat>& images, std::vector<cv::Mat>& descriptors,
                    const HogWindows& windows = {}, Memory memory = Memory::host);

  /// In the order that OpenCV has on one thread.
  std::vector<std::vector<HogDetection>> detect(const std::vector<cv::Mat>& images,
                                                const HogSearch& search = {});
  /// `finish` must follow, before any other call on this object.
  void detectAsync(const std::vector<cv::Mat>& images, const HogSearch& search = {});
  std::vector<std::vector<HogDetection>> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The defaults of cv::xfeatures2d::SURF.
struct SurfOptions {
  double threshold = 100;
  int octaves = 4;
  int layers = 3;
  bool extended = false;  ///< 128 values, not 64
  bool upright = false;
  int strongest = 0;  ///< if above 0, only so many keypoints of an image are kept
};

struct SurfFeatures {
  std::vector<cv::KeyPoint> keypoints;
  cv::Mat descriptors;  ///< a CV_32F row for each
};

/// Images are 8-bit grey, BGR or BGRA.
class BasicSurf {
 public:
  /// Throws std::runtime_error unless `isBuiltIn()`.
  BasicSurf(const SurfOptions& options, const BasicDevice& device);
  BasicSurf(BasicSurf&&) noexcept;
  BasicSurf& operator=(BasicSurf&&) noexcept;
  ~BasicSurf();

  /// SURF may be under patent, so a build can leave it out.
  static bool isBuiltIn();

  /// The strongest keypoints first. `masks` is empty or has one for each image, which may be empty.
  std::vector<SurfFeatures> detect(const std::vector<cv::Mat>& images,
                                   const std::vector<cv::Mat>& masks = {});
  /// As in OpenCV, angles are worked out anew, and keypoints too large for the image or outside it are
  /// removed.
  std::vector<SurfFeatures> describe(const std::vector<cv::Mat>& images,
                                     const std::vector<std::vector<cv::KeyPoint>>& keypoints);

  /// `finish` must follow either, before any other call on this object.
  void detectAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks = {});
  void describeAsync(const std::vector<cv::Mat>& images,
                     const std::vector<std::vector<cv::KeyPoint>>& keypoints);
  /// `memory` is where the descriptors go.
  std::vector<SurfFeatures> finish(Memory memory = Memory::host);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The arguments of cv::filter2D and cv::sepFilter2D.
struct FilterOptions {
  int depth = -1;  ///< of the results; -1 keeps each image's
  cv::Point anchor{-1, -1};
  double delta = 0;
  int border = cv::BORDER_REFLECT_101;  ///< any but BORDER_WRAP, with or without BORDER_ISOLATED
  bool convolve = false;                ///< turns the kernel and its anchor by 180°; OpenCV correlates
};

/// Images are 8U, 16U, 16S or 32F, with 1 to 4 channels. A kernel has at most 255 values along each axis.
class BasicFilter {
 public:
  BasicFilter(const cv::Mat& kernel, const FilterOptions& options, const BasicDevice& device);
  /// Along the rows, and then down the columns.
  static BasicFilter separable(const cv::Mat& kernelX, const cv::Mat& kernelY, const FilterOptions& options,
                               const BasicDevice& device);
  BasicFilter(BasicFilter&&) noexcept;
  BasicFilter& operator=(BasicFilter&&) noexcept;
  ~BasicFilter();

  /// Each result has its image's size. As in OpenCV, a view's border is the pixels around it.
  std::vector<cv::Mat> apply(const std::vector<cv::Mat>& images);
  /// A result may be its own image.
  void applyAsync(const std::vector<cv::Mat>& images, std::vector<cv::Mat>& results,
                  Memory memory = Memory::host);

 private:
  struct State;
  explicit BasicFilter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace cascade
