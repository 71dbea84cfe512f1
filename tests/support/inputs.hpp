#pragma once

#include <fmt/ranges.h>

#include <filesystem>

#include "samples/formats/read_dataset.hpp"
#include "samples/windows/crops.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

/// A scratch folder in which tests write inputs as users have them.
class Inputs {
 public:
  const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  void text(const std::string& name, std::string_view bytes) const { put(folder_ / name, bytes); }
  cv::Mat picture(const std::string& name, Size size = {80, 60}) {
    cv::Mat image = noise(size, random_);
    put(folder_ / name, image);
    return image;
  }

  ImageSet read(const std::string& name, const ReadOptions& options = {}) const {
    return readDataset({{folder_ / name}, options}, Purpose::objects);
  }
  Crops crops(const std::string& name, const ReadOptions& options = {}) const {
    return cutCrops(read(name, options), {8, 8}, Fit::widen);
  }

  /// What was read, as "a.png: 1 2 30 40; b.png:", with an x before a box that is ignored.
  std::string boxes(const std::string& name, const ReadOptions& options = {}) const {
    return listing(read(name, options));
  }
  std::string listing(const ImageSet& set) const {
    std::vector<std::string> entries;
    for (const ImageEntry& entry : set.entries) {
      std::string line = entry.file.empty() ? "?" : std::filesystem::relative(entry.file, path()).string();
      if (entry.annotated) line += ":";
      for (const Annotation& object : entry.objects) {
        const cv::Point2d scale = object.relative ? cv::Point2d(80, 60) : cv::Point2d(1, 1);
        line += fmt::format(" {}{} {} {} {}", object.ignored ? "x" : "", cvRound(object.box.x * scale.x),
                            cvRound(object.box.y * scale.y), cvRound(object.box.width * scale.x),
                            cvRound(object.box.height * scale.y));
      }
      entries.push_back(line);
    }
    return fmt::format("{}", fmt::join(entries, "; "));
  }

 private:
  ScratchFolder folder_;
  cv::RNG random_{1};
};

inline std::string summaryOf(const Findings& findings) {
  return fmt::format("{}", fmt::join(summarise(findings), "\n"));
}

}  // namespace cascade::test
