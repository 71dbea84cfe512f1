#include "trainer/report/markup.hpp"

#include <yaml-cpp/binary.h>

#include <opencv2/imgcodecs.hpp>

namespace cascade {

std::string dataUrl(const cv::Mat& image, const std::string& format) {
  std::vector<uint8_t> bytes;
  cv::imencode("." + format, image, bytes, {cv::IMWRITE_JPEG_QUALITY, 85});
  return fmt::format("data:image/{};base64,{}", format, YAML::EncodeBase64(bytes.data(), bytes.size()));
}

}  // namespace cascade
