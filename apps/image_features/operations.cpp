#include "apps/image_features/operations.hpp"

#include <opencv2/core.hpp>

#include "apps/image_features/kernel_text.hpp"
#include "features/hog/hog_plan.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// "3,4" and the like, which may be negative.
std::vector<int> parseIntegers(const std::string& flag, const std::string& text, size_t count,
                               Warnings& warnings) {
  std::vector<int> numbers;
  for (const std::string_view word : splitWords(text, ", "))
    numbers.push_back(parseInteger(flag, std::string(word), warnings));
  if (numbers.size() != count)
    throw UsageError("{} takes {} numbers with commas between, not \"{}\"", flag, count, shortened(text));
  return numbers;
}

template <class Value, size_t count>
void addNamed(OptionTable& table, const std::string& flag, Value& target,
              const std::array<std::string_view, count>& names, const std::array<Value, count>& values,
              const std::string& help) {
  table.add(flag, "NAME", fmt::format("{}: {}", help, fmt::join(names, ", ")),
            [=, &target](const std::string& text) {
              Warnings ignored;
              target = values[parseName(flag, text, names, ignored)];
            });
}

class HogOperation final : public Operation {
 public:
  void declare(OptionTable& table) override {
    table.addPath("--model", "FILE", file_, "Take the geometry from a file of cv::HOGDescriptor");
    table.addSize("--window", model_.window, "64x128 by default");
    table.addSize("--block", model_.block, "16x16 by default");
    table.addSize("--block-stride", model_.blockStride, "8x8 by default");
    table.addSize("--cell", model_.cell, "8x8 by default");
    table.addInteger("--bins", model_.bins, "Orientations");
    table.addNumber("--sigma", model_.sigma, "Of a block's Gaussian; from its size unless positive");
    table.addNumber("--clip", model_.clip, "The L2-Hys threshold");
    table.addSwitch("--no-gamma", "Do not take the pixels' square roots", [this] { model_.gamma = false; });
    table.addSwitch("--signed", "Orientations over 360°, not 180°", [this] { model_.signedGradient = true; });
    table.addSize("--stride", windows_.stride, "Between windows; the cell size by default");
    table.addSize("--padding", windows_.padding, "Mirrored around the image");
    repeatable(table.add("--at", "X,Y", "Only the window with this corner; may be repeated",
                         [this, &table](const std::string& text) {
                           const std::vector<int> corner = parseIntegers("--at", text, 2, table.warnings());
                           windows_.locations.emplace_back(corner[0], corner[1]);
                         }));
  }

  Paths prepare(const ParsedWords& words) override {
    if (file_.empty()) return {};
    for (const char* flag : {"--window", "--block", "--block-stride", "--cell", "--bins", "--sigma", "--clip",
                             "--no-gamma", "--signed"}) {
      if (words.given.contains(flag)) throw UsageError("{} cannot go with --model, which sets it", flag);
    }
    model_ = HogModel::load(file_.string());
    return {file_};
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
  void declare(OptionTable& table) override {
    table.addNumber("--threshold", options_.threshold, "The least response of a keypoint");
    table.addInteger("--octaves", options_.octaves, "Doublings of scale");
    table.addInteger("--layers", options_.layers, "Scales in an octave");
    table.addSwitch("--extended", options_.extended, "128 values, not 64");
    table.addSwitch("--upright", options_.upright, "Do not turn the descriptors");
    table.addInteger("--strongest", options_.strongest, "Keep only so many keypoints of an image", 1);
    table.addPath("--mask", "IMAGE", maskFile_, "Look only where this is not black");
  }

  Paths prepare(const ParsedWords& /*words*/) override {
    if (maskFile_.empty()) return {};
    const cv::Mat image = decodeUnchanged(maskFile_);
    if (image.empty())
      throw Error("cannot read the mask {}: {}", maskFile_.string(), whyUnreadable(maskFile_));
    // Not by way of grey, in which the 1 of a 16-bit label image is black.
    cv::inRange(image, cv::Scalar::all(0), cv::Scalar(0, 0, 0, UINT16_MAX), mask_);
    mask_ = ~mask_;
    return {maskFile_};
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
  void declare(OptionTable& table) override {
    const auto addKernel = [&](const std::string& flag, std::string& target, const std::string& help) {
      table.add(flag, "NUMBERS|FILE", help, [&target](const std::string& text) { target = text; });
    };
    addKernel("--kernel", texts_[0], "Such as '1 0 -1; 2 0 -2; 1 0 -1'");
    addKernel("--kernel-x", texts_[1], "Of a separable filter, along the rows");
    addKernel("--kernel-y", texts_[2], "And down the columns");
    table.add("--anchor", "X,Y", "The kernel's place over the pixel; its centre by default",
              [this, &table](const std::string& text) {
                const std::vector<int> anchor = parseIntegers("--anchor", text, 2, table.warnings());
                options_.anchor = {anchor[0], anchor[1]};
              });
    table.addNumber("--delta", options_.delta, "Added to each result");
    addNamed<int, 4>(table, "--border", options_.border, {"reflect101", "reflect", "replicate", "constant"},
                     {cv::BORDER_REFLECT_101, cv::BORDER_REFLECT, cv::BORDER_REPLICATE, cv::BORDER_CONSTANT},
                     "What lies outside");
    addNamed<int, 5>(table, "--depth", options_.depth, {"same", "8U", "16U", "16S", "32F"},
                     {-1, CV_8U, CV_16U, CV_16S, CV_32F}, "Of the results");
    table.addSwitch("--convolve", options_.convolve, "Turn the kernel by 180°; OpenCV does not");
  }

  Paths prepare(const ParsedWords& /*words*/) override {
    const auto& [whole, alongRows, downColumns] = texts_;
    if (whole.empty() == (alongRows.empty() && downColumns.empty()))
      throw UsageError("give either --kernel, or --kernel-x and --kernel-y");
    if (whole.empty()) {
      kernel_ = parseKernel("--kernel-x", alongRows.empty() ? "[1]" : alongRows);
      column_ = parseKernel("--kernel-y", downColumns.empty() ? "[1]" : downColumns);
    } else {
      kernel_ = parseKernel("--kernel", whole);
    }
    return {texts_.begin(), texts_.end()};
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
