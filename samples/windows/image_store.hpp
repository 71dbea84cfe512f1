#pragma once

#include <stop_token>

#include "samples/io/fingerprint.hpp"
#include "samples/windows/picture_labels.hpp"

namespace cascade {

struct StoreOptions {
  Size window;
  size_t budgetBytes = SIZE_MAX;
  int longestSide = 0;              ///< larger images are shrunk; 0 means none is
  size_t uncachedBytes = SIZE_MAX;  ///< how many users should hold at a time, of those that are not kept
  bool keepsObjects = false;        ///< annotated images, but for crops, stay whole with their boxes
  Log log = {};
};

/// Backgrounds, in grey: the readable images of a set. Annotated ones give their parts without objects, or
/// stay whole. They stay decoded as far as the budget allows, and the rest are decoded again when asked for.
class ImageStore {
 public:
  /// Decodes every entry, on all threads. Those smaller than the window keep their place in the order, as in
  /// opencv_traincascade. Throws when none is of use.
  ImageStore(ImageSet set, const StoreOptions& options, const std::stop_token& stop = {});

  /// Safe to call from several threads.
  Image load(size_t index) const;

  struct Background {
    size_t entry = 0;
    cv::Rect part;  ///< of the entry's image, before shrinking
    Size size;
    uint64_t hash = 0;
    Image cached;
    PictureLabels labels = {};  ///< only with `keepsObjects`
  };

  const ImageSet& set() const { return set_; }
  const std::vector<Background>& backgrounds() const { return backgrounds_; }
  std::vector<Size> sizes() const;
  Fingerprint fingerprint() const;
  size_t pixelCount() const { return pixelCount_; }
  bool keepsAll() const { return pixelCount_ <= options_.budgetBytes; }
  size_t uncachedBytes() const { return options_.uncachedBytes; }

 private:
  Image cut(const ImageEntry& entry, const cv::Mat& image, cv::Rect part) const;

  ImageSet set_;  ///< its findings include those of decoding
  StoreOptions options_;
  std::vector<Background> backgrounds_;
  size_t pixelCount_ = 0;
};

}  // namespace cascade
