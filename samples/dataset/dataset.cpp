#include "samples/dataset/dataset.hpp"

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

Dataset Dataset::open(const std::filesystem::path& path, const ReadOptions& reading) {
  if (!isThere(path)) throw Error("there is no file or folder {}", path.string());
  return {{path}, reading};
}

Dataset& Dataset::add(const cv::Mat& image) {
  pictures.push_back({asGreyOrBgr(image).clone(), {}});
  return *this;
}

Dataset& Dataset::add(const cv::Mat& image, const std::vector<cv::Rect>& boxes,
                      const std::vector<std::string>& labels) {
  if (!labels.empty() && labels.size() != boxes.size())
    throw UsageError("there are {} labels for {} boxes; give one for each", labels.size(), boxes.size());
  pictures.push_back({asGreyOrBgr(image).clone(), boxes, labels});
  return *this;
}

Dataset Dataset::split(const std::string& name) const {
  if (name != "train" && name != "test") throw UsageError("a split is train or test, not \"{}\"", name);
  if (!pictures.empty()) throw UsageError("pictures in memory have no splits; make a data set for each");
  return {paths, reading, {}, name == "train" ? DatasetPart::train : DatasetPart::test};
}

}  // namespace cascade
