#pragma once

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "samples/io/image_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/random_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

/// A scratch folder with a random whole detector of colour pictures in `model/`.
struct DetectorWorkspace : Inputs {
  explicit DetectorWorkspace(const std::vector<std::string>& labels) {
    modelWith(randomDetector(3, labels, random)).save(*this / "model");
  }

  cv::Mat colourClutter(cv::Size size) {
    cv::Mat coarse(size / 4, CV_8UC3);
    random.fill(coarse, cv::RNG::UNIFORM, 0, 256);
    cv::Mat image;
    cv::resize(coarse, image, size);
    return image;
  }
  cv::Mat colourPicture(const std::string& name, cv::Size size = {120, 90}) {
    const cv::Mat image = colourClutter(size);
    text(name, encodeImage(image, name));
    return image;
  }
  /// Of 96×64, at 10 frames a second.
  void video(const std::string& name, int frames) {
    cv::VideoWriter writer((*this / name).string(), cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10,
                           {96, 64});
    for (int i = 0; i < frames; ++i) writer.write(colourClutter({96, 64}));
  }

  ProcessResult run(const std::string& command) const { return runIn(path(), command + " --device cpu"); }
  /// It must succeed.
  ProcessResult detect(const std::string& words) const {
    const ProcessResult result = run("detect-objects --model model " + words);
    CAPTURE(words, result.errors);
    REQUIRE(result.exitCode == 0);
    return result;
  }

  /// The bytes of all its files.
  std::map<std::filesystem::path, std::string> contents() const {
    std::map<std::filesystem::path, std::string> files;
    for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(path())) {
      if (isFile(file)) files[file] = readFile(file);
    }
    return files;
  }

  cv::RNG random{3};
};

/// With an EXIF tag that turns it by a quarter.
inline std::string portraitJpeg(const cv::Mat& image) {
  using namespace std::string_literals;
  return encodeImage(image, "a.jpg")
      .insert(2,
              "\xFF\xE1\0\x22"
              "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0"s);
}

}  // namespace cascade::test
