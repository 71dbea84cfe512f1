#pragma once

// Pictures with their halved copies, from which a refiner's crops are cut without aliasing.

#include <opencv2/core/mat.hpp>

#include "features/network/crop_tasks.hpp"
#include "features/network/network_engine.hpp"

namespace cascade {

/// Each pixel is the mean of four. An odd last row or column is dropped.
cv::Mat halved(const cv::Mat& image);
inline bool canBeHalved(cv::Size size) { return size.width >= 2 && size.height >= 2; }

/// `image` is grey or BGR.
cv::Mat withChannels(const cv::Mat& image, int channels);

/// How often a picture of that size is halved for a crop of `side` pixels that shows `region`.
int halvingsFor(cv::Size2d region, int side, cv::Size picture);

/// A picture in an engine's memory.
struct PlacedPicture {
  const uint8_t* pixels = nullptr;
  cv::Size size;
};

/// Puts pictures into an engine's memory, many to an allocation.
class PictureAtlas {
 public:
  /// `engine` must outlive this.
  explicit PictureAtlas(NetworkEngine& engine) : engine_(engine) {}

  /// `image` must be continuous.
  PlacedPicture place(const cv::Mat& image);
  /// Lets later pictures take the room of those so far.
  void clear();

 private:
  struct Block {
    uint8_t* bytes = nullptr;
    size_t size = 0;
    size_t used = 0;
  };

  NetworkEngine& engine_;
  std::vector<Block> blocks_;
};

/// The whole pixels that a crop shows, in a picture that was halved so often. They may reach past its edges.
struct CropRegion {
  /// Around `box`, and `context` times as wide and high.
  CropRegion(cv::Rect2d box, double context, int side, cv::Size picture);

  /// In the picture before it was halved.
  cv::Rect2d bounds() const;
  /// As cv::resize would sample the region, with the picture's edges repeated.
  CropSource sourceIn(const PlacedPicture& level, int side, bool mirrored) const;

  int halvings = 0;
  cv::Rect pixels;
};

inline cv::Rect2d scaledAboutCentre(cv::Rect2d box, double factor) {
  return {box.x + box.width * (1 - factor) / 2, box.y + box.height * (1 - factor) / 2, box.width * factor,
          box.height * factor};
}

}  // namespace cascade
