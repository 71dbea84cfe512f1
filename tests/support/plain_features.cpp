#include "tests/support/plain_features.hpp"

#include <algorithm>

namespace cascade::test {

int plainBoxSum(const uint8_t* pixels, Size size, Rect box, bool tilted) {
  const int reach = tilted ? box.height : 0;
  int sum = 0;
  for (int y = box.y; y < box.y + box.height + (tilted ? box.width : 0); ++y) {
    for (int x = box.x - reach; x < box.x + box.width; ++x) {
      // Along the two diagonals from the top pixel, which is left of the box's corner.
      const int right = (y - box.y) + (x - box.x + 1);
      const int left = (y - box.y) - (x - box.x + 1);
      const bool inside =
          !tilted || (right >= 0 && right < 2 * box.width && left >= 0 && left < 2 * box.height);
      if (inside) sum += pixels[y * size.width + x];
    }
  }
  return sum;
}

float plainHaarValue(const uint8_t* pixels, Size window, const HaarFeature& feature) {
  double sum = 0;
  double squares = 0;
  for (int y = 1; y + 1 < window.height; ++y) {
    for (int x = 1; x + 1 < window.width; ++x) {
      const double pixel = pixels[y * window.width + x];
      sum += pixel;
      squares += pixel * pixel;
    }
  }
  const auto deviation =
      static_cast<float>(std::sqrt((window.width - 2) * (window.height - 2) * squares - sum * sum));
  float raw = 0;
  for (int i = 0; i < feature.boxCount(); ++i) {
    raw += feature.weights[i] *
           static_cast<float>(plainBoxSum(pixels, window, feature.boxes[i], feature.tilted));
  }
  return deviation == 0 ? 0 : raw / deviation;
}

int plainLbpCode(const uint8_t* pixels, Size window, const LbpFeature& feature) {
  const auto cell = [&](int index) {
    Rect box = feature.cell;
    box.x += index % 3 * box.width;
    box.y += index / 3 * box.height;
    return plainBoxSum(pixels, window, box, false);
  };
  int code = 0;
  for (const int clockwise : {0, 1, 2, 5, 8, 7, 6, 3}) code = 2 * code + (cell(clockwise) >= cell(4) ? 1 : 0);
  return code;
}

bool plainGoesLeft(const uint8_t* pixels, const FeaturePool& pool, const Split& split) {
  const Size window = pool.params().window;
  if (pool.params().type == FeatureType::lbp)
    return split.leftCodes.contains(plainLbpCode(pixels, window, pool.lbp(split.feature)));
  return plainHaarValue(pixels, window, pool.haar(split.feature)) <= split.threshold;
}

bool plainAccepts(const uint8_t* pixels, const FeaturePool& pool, const std::vector<Stage>& stages) {
  return std::ranges::all_of(stages, [&](const Stage& stage) {
    double sum = 0;
    for (const Tree& tree : stage.trees) {
      const auto step = [&](int at) {
        return tree.nodes[at].children[plainGoesLeft(pixels, pool, tree.nodes[at].split) ? 0 : 1];
      };
      int at = step(0);
      while (at > 0) at = step(at);
      sum += tree.leaves[-at];
    }
    return sum >= stage.threshold - 1e-5F;
  });
}

}  // namespace cascade::test
