#include "apps/image_features/operations.hpp"

#include <opencv2/core.hpp>

#include "features/hog/hog_plan.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

/// "3,4" and the like, which may be negative.
cv::Point parsePoint(const std::string& name, const std::string& text) {
  const std::vector<std::string_view> words = splitWords(text, ", ");
  if (words.size() != 2)
    throw UsageError("`{}` takes 2 numbers with commas between, not \"{}\"", name, shortened(text));
  return {parsed<int>(name, std::string(words[0])), parsed<int>(name, std::string(words[1]))};
}

class HogOperation final : public Operation {
 public:
  Fields fields() override {
    return {field("model", file_, "Take the geometry from a file of cv::HOGDescriptor").reads("FILE"),
            field("window", model_.window, "64x128 by default"),
            field("block", model_.block, "16x16 by default"),
            field("block_stride", model_.blockStride, "8x8 by default"),
            field("cell", model_.cell, "8x8 by default"),
            field("bins", model_.bins, "Orientations"),
            field("sigma", model_.sigma, "Of a block's Gaussian; from its size unless positive"),
            field("clip", model_.clip, "The L2-Hys threshold"),
            action("no_gamma", "Do not take the pixels' square roots", [this] { model_.gamma = false; }),
            field("signed", model_.signedGradient, "Orientations over 360°, not 180°"),
            field("stride", windows_.stride, "Between windows; the cell size by default"),
            field("padding", windows_.padding, "Mirrored around the image"),
            {"at", "X,Y", "Only the window with this corner; may be repeated",
             [this](const std::string& text) { windows_.locations.push_back(parsePoint("at", text)); },
             Field::repeats}};
  }

  void prepare(const Command& command) override {
    if (file_.empty()) return;
    for (const Field& each : command.fields) {
      if (command.given.contains(each.name) &&
          isAmong(each.name, "window block block_stride cell bins sigma clip no_gamma signed"))
        throw UsageError("{} cannot go with --model, which sets it", each.flag());
    }
    model_ = HogModel::load(file_.string());
  }

  Worker makeWorker(const BasicDevice& device) const override {
    requireValidHogGrid(windows_.stride, windows_.padding);
    return [this, hog = std::make_shared<BasicHog>(model_, device)](const cv::Mat& image) {
      cv::Mat rows = hog->compute({image}, windows_).front();
      if (rows.empty())
        throw std::invalid_argument(
            fmt::format("it is {}x{}, smaller than the window", image.cols, image.rows));
      return rows;
    };
  }

 private:
  std::filesystem::path file_;
  HogModel model_;
  HogWindows windows_;
};

class SurfOperation final : public Operation {
 public:
  Fields fields() override {
    return {field("threshold", options_.threshold, "The least response of a keypoint"),
            field("octaves", options_.octaves, "Doublings of scale"),
            field("layers", options_.layers, "Scales in an octave"),
            field("extended", options_.extended, "128 values, not 64"),
            field("upright", options_.upright, "Do not turn the descriptors"),
            field("strongest", options_.strongest, "Keep only so many keypoints of an image; 0 for all", {0}),
            field("mask", maskFile_, "Look only where this is not black").reads("IMAGE")};
  }

  void prepare(const Command& /*command*/) override {
    if (maskFile_.empty()) return;
    const cv::Mat image = decodeUnchanged(maskFile_);
    if (image.empty())
      throw Error("cannot read the mask {}: {}", maskFile_.string(), whyUnreadable(maskFile_));
    // Not by way of grey, in which the 1 of a 16-bit label image is black.
    cv::inRange(image, cv::Scalar::all(0), cv::Scalar(0, 0, 0, UINT16_MAX), mask_);
    mask_ = ~mask_;
  }

  Worker makeWorker(const BasicDevice& device) const override {
    return [this, surf = std::make_shared<BasicSurf>(options_, device)](const cv::Mat& image) {
      const auto [keypoints, descriptors] = surf->detect({image}, {mask_}).front();
      constexpr int fieldCount = 7;
      cv::Mat1f rows(descriptors.rows, fieldCount + descriptors.cols);
      for (int i = 0; i < rows.rows; ++i) {
        const cv::KeyPoint& point = keypoints[i];
        const std::array<float, fieldCount> fields{point.pt.x,
                                                   point.pt.y,
                                                   point.size,
                                                   point.angle,
                                                   point.response,
                                                   static_cast<float>(point.octave),
                                                   static_cast<float>(point.class_id)};
        std::copy_n(descriptors.ptr<float>(i), descriptors.cols, std::ranges::copy(fields, rows[i]).out);
      }
      return rows;
    };
  }

  bool gainsFromGpu() const override { return true; }

 private:
  SurfOptions options_;
  std::filesystem::path maskFile_;
  cv::Mat mask_;
};

class FilterOperation final : public Operation {
 public:
  Fields fields() override {
    return {field("kernel", texts_[0], "Such as '1 0 -1; 2 0 -2; 1 0 -1'").reads("NUMBERS|FILE"),
            field("kernel_x", texts_[1], "Of a separable filter, along the rows").reads("NUMBERS|FILE"),
            field("kernel_y", texts_[2], "And down the columns").reads("NUMBERS|FILE"),
            {"anchor", "X,Y", "The kernel's place over the pixel; its centre by default",
             [this](const std::string& text) { options_.anchor = parsePoint("anchor", text); }},
            field("delta", options_.delta, "Added to each result"),
            choice("border", options_.border, {"reflect101", "reflect", "replicate", "constant"},
                   {cv::BORDER_REFLECT_101, cv::BORDER_REFLECT, cv::BORDER_REPLICATE, cv::BORDER_CONSTANT},
                   "What lies outside"),
            choice("depth", options_.depth, {"same", "8U", "16U", "16S", "32F"},
                   {-1, CV_8U, CV_16U, CV_16S, CV_32F}, "Of the results"),
            field("convolve", options_.convolve, "Turn the kernel by 180°; OpenCV does not")};
  }

  void prepare(const Command& /*command*/) override {
    const auto& [whole, alongRows, downColumns] = texts_;
    if (whole.empty() == (alongRows.empty() && downColumns.empty()))
      throw UsageError("give either --kernel, or --kernel-x and --kernel-y");
    if (whole.empty()) {
      kernel_ = parseKernel("--kernel-x", alongRows.empty() ? "[1]" : alongRows);
      column_ = parseKernel("--kernel-y", downColumns.empty() ? "[1]" : downColumns);
    } else {
      kernel_ = parseKernel("--kernel", whole);
    }
  }

  Worker makeWorker(const BasicDevice& device) const override {
    const auto filter = std::make_shared<BasicFilter>(
        column_.empty() ? BasicFilter(kernel_, options_, device)
                        : BasicFilter::separable(kernel_, column_, options_, device));
    return [filter](const cv::Mat& image) { return filter->apply({image}).front(); };
  }

  bool givesImages() const override { return true; }

 private:
  std::array<std::string, 3> texts_;
  cv::Mat kernel_;
  cv::Mat column_;
  FilterOptions options_;
};

}  // namespace

std::unique_ptr<Operation> operationNamed(std::string_view name) {
  if (name == "hog") return std::make_unique<HogOperation>();
  if (name == "surf") return std::make_unique<SurfOperation>();
  return name == "filter" ? std::make_unique<FilterOperation>() : nullptr;
}

}  // namespace cascade
