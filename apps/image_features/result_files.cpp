#include "apps/image_features/result_files.hpp"

#include <opencv2/imgcodecs.hpp>

#include "apps/image_features/npy_file.hpp"
#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/image_file.hpp"
#include "samples/text.hpp"

namespace cascade {
namespace {

/// OpenCV's encoders would drop the sign, the upper bits or the opacity without a word.
bool formatHolds(const std::string& extension, const cv::Mat& image) {
  const bool holdsMore = extension == ".png" || extension == ".tif" || extension == ".tiff";
  return (image.depth() == CV_8U || (image.depth() == CV_16U && holdsMore)) &&
         (image.channels() == 1 || image.channels() == 3 || (image.channels() == 4 && holdsMore));
}

}  // namespace

ResultFiles::ResultFiles(const ImageSet& set, std::filesystem::path output, std::string extension,
                         bool areImages, const std::vector<std::filesystem::path>& inputs)
    : output_(std::move(output)), extension_(std::move(extension)), areImages_(areImages) {
  const std::string own = lowerCase(output_.extension().string());
  const bool isOneFile = !isFolder(output_) && (own == ".npy" || kindOf(output_) != FileKind::other);
  if (isOneFile && !extension_.empty() && extension_ != own)
    throw UsageError("--format is {}, and --output ends in {}", extension_.substr(1), own);
  if (isOneFile) extension_ = own;
  if (!extension_.empty() && extension_ != ".npy" && !(areImages && cv::haveImageWriter(extension_)))
    throw UsageError("the results cannot be saved as {}; use .npy{}", extension_,
                     areImages ? " or .png" : "");
  if (!isOneFile) {
    names_.emplace(set, std::vector{output_});
    return;
  }
  if (set.entries.size() > 1 || std::ranges::any_of(set.entries, [](const ImageEntry& entry) {
        return kindOf(entry.file) == FileKind::video;
      }))
    throw UsageError("--output {} is one file, and there are several pictures; name a folder",
                     output_.string());
  prepareOutput(output_, {inputs, filesOf(set)});
}

void ResultFiles::save(const Picture& picture, const cv::Mat& result) const {
  const std::string extension =
      !extension_.empty() ? extension_ : (areImages_ && formatHolds(".png", result) ? ".png" : ".npy");
  const std::filesystem::path file = names_ ? output_ / (names_->stemOf(picture) + extension) : output_;
  if (extension != ".npy" && !formatHolds(extension, result))
    throw std::invalid_argument(
        fmt::format("{} cannot hold {}; use .npy", extension, cv::typeToString(result.type())));
  if (picture.frame) std::filesystem::create_directories(file.parent_path());
  extension == ".npy" ? writeNpy(file, result) : writeImage(file, result);
}

}  // namespace cascade
