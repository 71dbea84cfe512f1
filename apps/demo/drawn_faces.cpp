#include "apps/demo/drawn_faces.hpp"

#include <numbers>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/windows/vec_file.hpp"
#include "trainer/validation/matching.hpp"

namespace cascade {
namespace {

void drawOval(cv::Mat& image, cv::Point2f centre, cv::Size2f size, float angle, int grey) {
  cv::ellipse(image, cv::RotatedRect(centre, size, angle), grey, cv::FILLED, cv::LINE_AA);
}

void addNoise(cv::Mat& image, cv::RNG& random) {
  cv::Mat noise(image.size(), CV_16SC1);
  random.fill(noise, cv::RNG::NORMAL, 0, 9);
  cv::add(image, noise, image, cv::noArray(), CV_8U);
}

/// Each of the eyes, nose and mouth is drawn with probability `completeness`.
void drawFace(cv::Mat& image, cv::Rect2f box, float completeness, cv::RNG& random) {
  const auto around = [&](float value, float spread) { return value + random.uniform(-spread, spread); };
  const float tilt = around(0, 0.2F);
  const cv::Point2f middle{around(0.5F, 0.04F), around(0.5F, 0.04F)};
  const int skin = random.uniform(110, 240);
  const auto part = [&](float x, float y, float width, float height, int grey) {
    const cv::Point2f centre{box.x + box.width * (middle.x + x - y * tilt),
                             box.y + box.height * (middle.y + y + x * tilt)};
    drawOval(image, centre, {box.width * around(width, width / 6), box.height * around(height, height / 6)},
             tilt * 180 / std::numbers::pi_v<float>, grey);
  };
  const auto darkPart = [&](float x, float y, float width, float height) {
    if (random.uniform(0.F, 1.F) < completeness) part(x, y, width, height, skin - random.uniform(35, 110));
  };
  part(0, 0, 0.9F, 1, skin);
  const float eyes = around(0.19F, 0.03F);
  darkPart(-eyes, -0.14F, 0.18F, 0.12F);
  darkPart(eyes, -0.14F, 0.18F, 0.12F);
  darkPart(0, 0.06F, 0.07F, 0.12F);
  darkPart(0, around(0.27F, 0.03F), 0.38F, 0.09F);
}

void drawShapes(cv::Mat& image, int count, cv::RNG& random) {
  const auto point = [&] { return cv::Point{random.uniform(0, image.cols), random.uniform(0, image.rows)}; };
  for (int i = 0; i < count; ++i) {
    // Large ones first, so that small ones stay visible.
    const int reach = 6 + 110 * (count - i) / count * (count - i) / count;
    const cv::Point at = point();
    const cv::Point extent{random.uniform(3, reach), random.uniform(3, reach)};
    const int grey = random.uniform(0, 256);
    switch (i % 4) {
      case 0: cv::rectangle(image, at, at + extent, grey, cv::FILLED); break;
      case 1: drawOval(image, at, cv::Size(extent), random.uniform(0.F, 180.F), grey); break;
      case 2:
        cv::line(image, at, at + cv::Point(extent.x - reach / 2, extent.y), grey, 1 + i % 3, cv::LINE_AA);
        break;
      default: drawFace(image, cv::Rect(at, cv::Size(extent.x, extent.x)), 0.25F, random);
    }
  }
}

cv::Mat drawCleanClutter(Size size, cv::RNG& random) {
  cv::Mat coarse(4, 4, CV_8UC1);
  random.fill(coarse, cv::RNG::UNIFORM, 0, 256);
  cv::Mat image;
  cv::resize(coarse, image, {size.width, size.height});
  drawShapes(image, static_cast<int>(size.area() / 500) + 4, random);
  return image;
}

}  // namespace

cv::Mat drawClutter(Size size, cv::RNG& random) {
  cv::Mat image = drawCleanClutter(size, random);
  addNoise(image, random);
  return image;
}

WindowSet drawFaceSamples(Size window, size_t count, cv::RNG& random) {
  WindowSet samples(window, count);
  for (size_t i = 0; i < count; ++i) {
    const int zoom = random.uniform(2, 4);
    cv::Mat large = drawCleanClutter({zoom * window.width, zoom * window.height}, random);
    drawFace(large, cv::Rect({}, large.size()), 1, random);
    addNoise(large, random);
    cv::Mat sample = asMat({samples[i], window});
    cv::resize(large, sample, sample.size());
  }
  return samples;
}

Scene drawScene(cv::RNG& random) {
  constexpr int cell = 160;
  Scene scene{drawCleanClutter({4 * cell, 3 * cell}, random), {}};
  for (int y = 0; y < scene.image.rows; y += cell) {
    for (int x = 0; x < scene.image.cols; x += cell) {
      const int side = random.uniform(40, 120);
      scene.faces.emplace_back(
          cv::Point{x + random.uniform(8, cell - side - 8), y + random.uniform(8, cell - side - 8)},
          cv::Size(side, side));
      drawFace(scene.image, scene.faces.back(), 1, random);
    }
  }
  addNoise(scene.image, random);
  return scene;
}

void writeTrainingSet(const std::filesystem::path& folder, const TrainingSetPlan& plan) {
  std::filesystem::create_directories(folder / "bg");
  cv::RNG random(plan.seed);
  writeVec({folder / "positives.vec", outputs::samples},
           drawFaceSamples(plan.window, plan.positiveCount, random));
  std::string list;
  for (size_t i = 0; i < plan.backgrounds.size(); ++i) {
    const std::string name = fmt::format("bg/{}.png", i);
    if (!cv::imwrite((folder / name).string(), drawClutter(plan.backgrounds[i], random))) {
      throw Error("cannot write {}", (folder / name).string());
    }
    list += name + "\n";
  }
  writeFileAtomically(folder / "bg.txt", list);
}

size_t countFound(const std::vector<cv::Rect>& faces, const std::vector<Rect>& boxes) {
  return std::ranges::count_if(faces, [&](cv::Rect face) {
    return std::ranges::any_of(boxes, [&](Rect found) { return overlap(found, asRect(face)) > 0.5; });
  });
}

}  // namespace cascade
