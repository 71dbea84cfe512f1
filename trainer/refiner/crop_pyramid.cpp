#include "trainer/refiner/crop_pyramid.hpp"

#include <bit>
#include <opencv2/imgproc.hpp>

namespace cascade {

cv::Mat halved(const cv::Mat& image) {
  const cv::Size size(image.cols / 2, image.rows / 2);
  cv::Mat half;
  cv::resize(image(cv::Rect({}, size * 2)), half, size, 0, 0, cv::INTER_AREA);
  return half;
}

cv::Mat withChannels(const cv::Mat& image, int channels) {
  if (image.channels() == channels) return image.isContinuous() ? image : image.clone();
  cv::Mat converted;
  cv::cvtColor(image, converted, channels == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_GRAY2BGR);
  return converted;
}

int halvingsFor(cv::Size2d region, int side, cv::Size picture) {
  int halvings = 0;
  // A crop's pixel then covers from three quarters of a pixel to one and a half, along each axis.
  for (double area = region.area(); area > 2.25 * side * side && canBeHalved(picture);
       area /= 4, picture /= 2)
    ++halvings;
  return halvings;
}

PlacedPicture PictureAtlas::place(const cv::Mat& image) {
  const size_t size = image.total() * image.elemSize();
  auto block =
      std::ranges::find_if(blocks_, [&](const Block& each) { return each.size - each.used >= size; });
  if (block == blocks_.end()) {
    const size_t room = std::max(std::bit_ceil(size), size_t{1} << std::min<size_t>(20 + blocks_.size(), 24));
    block = blocks_.insert(block, {static_cast<uint8_t*>(engine_.allocate(room)), room});
  }
  uint8_t* pixels = block->bytes + block->used;
  block->used += size;
  engine_.upload(pixels, image.data, size);
  return {pixels, image.size()};
}

void PictureAtlas::clear() {
  for (Block& block : blocks_) block.used = 0;
}

CropRegion::CropRegion(cv::Rect2d box, double context, int side, cv::Size picture) {
  const cv::Rect2d wanted = scaledAboutCentre(box, context);
  halvings = halvingsFor(wanted.size(), side, picture);
  const auto nearest = [&](double at) { return cvFloor(at / (1 << halvings) + 0.5); };
  const cv::Point corner(nearest(wanted.x), nearest(wanted.y));
  pixels = {corner.x, corner.y, std::max(1, nearest(wanted.br().x) - corner.x),
            std::max(1, nearest(wanted.br().y) - corner.y)};
}

cv::Rect2d CropRegion::bounds() const {
  const double scale = 1 << halvings;
  return {pixels.x * scale, pixels.y * scale, pixels.width * scale, pixels.height * scale};
}

CropSource CropRegion::sourceIn(const PlacedPicture& level, int side, bool mirrored) const {
  const cv::Rect2f region = pixels;
  const float across = (mirrored ? -region.width : region.width) / static_cast<float>(side);
  const float down = region.height / static_cast<float>(side);
  const auto inside = [](int at, int length) { return static_cast<float>(std::clamp(at, 0, length - 1)); };
  return {.pixels = level.pixels,
          .pitch = level.size.width,
          .x = (mirrored ? region.br().x : region.x) + across / 2 - 0.5F,
          .y = region.y + down / 2 - 0.5F,
          .acrossX = across,
          .downY = down,
          .left = inside(pixels.x, level.size.width),
          .top = inside(pixels.y, level.size.height),
          .right = inside(pixels.br().x - 1, level.size.width),
          .bottom = inside(pixels.br().y - 1, level.size.height)};
}

}  // namespace cascade
