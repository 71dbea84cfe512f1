#include "samples/augmentation/variation.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>

#include "features/base/opencv_view.hpp"
#include "features/base/repeatable_math.hpp"

namespace cascade {
namespace {

using Canvas = cv::Mat1f;

/// A pixel's centre, from −1 to 1 across `length` pixels.
float centred(int pixel, int length) {
  return static_cast<float>(2 * pixel + 1 - length) / static_cast<float>(length);
}

/// Takes a point of the window, in pixels from its centre, to one of the object's box, in shares from its
/// centre.
class RandomWarp {
 public:
  RandomWarp(const ObjectPainter& painter, Random& random)
      : placement_(painter.placement),
        width_(static_cast<float>(painter.window.width)),
        height_(static_cast<float>(painter.window.height)),
        turn_(random.mostlyNear(painter.variation.rotation)),
        shift_{random.within(painter.variation.shift), random.within(painter.variation.shift)},
        scale_(exponential(random.within(painter.variation.scale))) {
    if (painter.variation.stretch == 0) return;
    const float stretch = exponential(random.within(painter.variation.stretch));
    width_ *= stretch;
    height_ /= stretch;
  }

  cv::Point2f operator()(float x, float y) const {
    x += shift_[0];
    y += shift_[1];
    const float u = (turn_.cosine * x - turn_.sine * y) * scale_ / width_;
    const float v = (turn_.sine * x + turn_.cosine * y) * scale_ / height_;
    return {placement_.x + placement_.scale * u, placement_.y + placement_.scale * v};
  }

 private:
  WindowPlacement placement_;
  float width_;
  float height_;
  Turn turn_;
  float shift_[2];
  float scale_;
};

/// Resamples the object through `warp`, with a 1-pixel border for `refocused`. Edge pixels repeat outward.
Canvas placed(const ObjectPatch& object, const RandomWarp warp, Size window, bool mirrored) {
  Canvas canvas(window.height + 2, window.width + 2);
  const cv::Rect2f box = object.box;
  const ImageView source = asView(object.pixels);
  const float width = mirrored ? -box.width : box.width;
  const cv::Point2f centre(box.x + box.width / 2 - 0.5F, box.y + box.height / 2 - 0.5F);
  const cv::Point2f last(static_cast<float>(source.size.width - 1),
                         static_cast<float>(source.size.height - 1));
  const int columns = canvas.cols;
  // Source positions, in 256ths of a pixel. They are computed in a loop of their own, which vectorises.
  cv::AutoBuffer<int> positions(2 * static_cast<size_t>(columns));
  int* __restrict xs = positions.data();
  int* __restrict ys = xs + columns;
  for (int y = 0; y < canvas.rows; ++y) {
    const float down = static_cast<float>(2 * y + 1 - canvas.rows) / 2;
    for (int x = 0; x < columns; ++x) {
      const cv::Point2f at = warp(static_cast<float>(2 * x + 1 - columns) / 2, down);
      xs[x] = static_cast<int>(256 * within(centre.x + width * at.x, 0, last.x));
      ys[x] = static_cast<int>(256 * within(centre.y + box.height * at.y, 0, last.y));
    }
    float* row = canvas[y];
    for (int x = 0; x < columns; ++x)
      row[x] = static_cast<float>(resizedPixel(source, {xs[x] >> 8, xs[x] & 255}, {ys[x] >> 8, ys[x] & 255}));
  }
  return canvas;
}

/// Blurs or, if `blur` is negative, sharpens. It drops the border.
Canvas refocused(const Canvas& canvas, float blur) {
  Canvas result(canvas.rows - 2, canvas.cols - 2);
  for (int y = 0; y < result.rows; ++y) {
    const float* above = canvas[y];
    const float* row = canvas[y + 1];
    const float* below = canvas[y + 2];
    float* target = result[y];
    for (int x = 0; x < result.cols; ++x) {
      const auto smooth = [x](const float* at) { return at[x] + 2 * at[x + 1] + at[x + 2]; };
      target[x] = row[x + 1] + blur * ((smooth(above) + 2 * smooth(row) + smooth(below)) / 16 - row[x + 1]);
    }
  }
  return result;
}

struct Brightness {
  template <class Pixel>
  Brightness(const Pixel* pixels, size_t count) {
    int64_t sum = 0;
    int64_t squares = 0;
    for (size_t i = 0; i < count; ++i) {
      const auto grey = static_cast<int>(pixels[i]);
      sum += grey;
      squares += int64_t{grey} * grey;
    }
    const auto total = static_cast<int64_t>(count);
    mean = static_cast<float>(sum) / static_cast<float>(count);
    deviation = std::sqrt(static_cast<float>(squares * total - sum * sum)) / static_cast<float>(count);
  }
  explicit Brightness(const Canvas& canvas) : Brightness(canvas[0], canvas.total()) {}

  float mean;
  float deviation;
};

void addTexture(Canvas& canvas, const uint8_t* texture, float strength) {
  const Brightness theirs(texture, canvas.total());
  constexpr float faintest = 8;
  const float gain = strength * Brightness(canvas).deviation / std::max(theirs.deviation, faintest);
  float* __restrict pixels = canvas[0];
  for (size_t i = 0, count = canvas.total(); i < count; ++i)
    pixels[i] += gain * (static_cast<float>(texture[i]) - theirs.mean);
}

/// Light from one side, another tone curve, and less contrast.
void relight(Canvas& canvas, double strength, Random& random) {
  const float across = random.mostlyNear(strength);
  const float down = random.mostlyNear(strength);
  const float curve = exponential(random.mostlyNear(2 * strength));
  const float contrast = exponential(-std::abs(random.mostlyNear(strength)));
  const int columns = canvas.cols;
  cv::AutoBuffer<float> gains(columns);
  for (int x = 0; x < columns; ++x) gains[x] = exponential(across * centred(x, columns));
  for (int y = 0; y < canvas.rows; ++y) {
    const float rowGain = curve * exponential(down * centred(y, canvas.rows));
    float* __restrict row = canvas[y];
    for (int x = 0; x < columns; ++x) {
      const float gain = rowGain * gains[x];
      const float grey = within(row[x], 0, 255);
      row[x] = 128 + contrast * (255 * gain * grey / (255 + (gain - 1) * grey) - 128);
    }
  }
}

void writeWithNoise(const Canvas& canvas, float noise, Random& random, uint8_t* __restrict pixels) {
  const size_t count = canvas.total();
  for (size_t i = 0; i < count; i += sizeof(uint64_t)) {
    const uint64_t bits = random.next();
    for (size_t k = 0; k < std::min(sizeof bits, count - i); ++k)
      pixels[i + k] = static_cast<uint8_t>(bits >> 8 * k);
  }
  const float* __restrict greys = canvas[0];
  for (size_t i = 0; i < count; ++i) {
    const float grey = greys[i] + noise * (static_cast<float>(pixels[i]) / 127.5F - 1);
    pixels[i] = static_cast<uint8_t>(static_cast<int>(within(grey + 0.5F, 0, 255)));
  }
}

}  // namespace

void ObjectPainter::paint(size_t object, Random random, uint8_t* pixels) const {
  const RandomWarp warp(*this, random);
  Canvas canvas = placed(objects[object], warp, window, variation.mirror && random.chance(0.5));
  canvas = refocused(
      canvas, static_cast<float>(random.share() * (variation.blur + variation.sharpen) - variation.sharpen));
  if (variation.clutter > 0 && textures != nullptr && textures->size() > 0) {
    const uint8_t* texture = (*textures)[random.below(textures->size())];
    addTexture(canvas, texture, random.mostlyNear(variation.clutter));
  }
  if (variation.lighting > 0) relight(canvas, variation.lighting, random);
  writeWithNoise(canvas, std::abs(random.mostlyNear(variation.noise)), random, pixels);
}

WindowSet ObjectPainter::paintMany(const Random& stream, size_t first, size_t count) const {
  WindowSet windows(window, count);
  // Each round starts somewhere else, so that a last, partial one favours no object.
  tbb::parallel_for(size_t{0}, count, [&](size_t i) {
    const size_t number = first + i;
    const size_t start = stream[0].at(number / objects.size()) % objects.size();
    paint((start + number) % objects.size(), stream[number + 1], windows[i]);
  });
  return windows;
}

}  // namespace cascade
