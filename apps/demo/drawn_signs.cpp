#include "apps/demo/drawn_signs.hpp"

#include <array>
#include <opencv2/imgproc.hpp>

namespace cascade {
namespace {

enum SignKind : uint8_t { noEntry, ahead, warning };
constexpr std::array<std::string_view, 3> signLabels{"no-entry", "ahead", "warning"};

/// Paints in a box, whose centre is (0, 0) and whose edges are at -1 and 1.
class SignPainter {
 public:
  SignPainter(cv::Mat& image, cv::Rect box, cv::RNG& random)
      : image_(image), box_(box), tilt_(random.uniform(-0.15F, 0.15F)), light_(random.uniform(0.65, 1.05)) {}

  void disc(float radius, const cv::Scalar& colour) const {
    cv::ellipse(image_, cv::RotatedRect(place({0, 0}), box_.size() * radius, 0), colour * light_, cv::FILLED,
                cv::LINE_AA);
  }

  void polygon(std::initializer_list<cv::Point2f> corners, const cv::Scalar& colour) const {
    std::vector<cv::Point> points;
    for (const cv::Point2f& corner : corners) points.emplace_back(place(corner));
    cv::fillConvexPoly(image_, points, colour * light_, cv::LINE_AA);
  }

  void bar(float halfWidth, float top, float bottom, const cv::Scalar& colour) const {
    polygon({{-halfWidth, top}, {halfWidth, top}, {halfWidth, bottom}, {-halfWidth, bottom}}, colour);
  }

 private:
  [[nodiscard]] cv::Point2f place(cv::Point2f at) const {
    return {box_.x + box_.width * (1 + at.x - at.y * tilt_) / 2,
            box_.y + box_.height * (1 + at.y + at.x * tilt_) / 2};
  }

  cv::Mat& image_;
  cv::Rect2f box_;
  float tilt_;
  double light_;
};

/// A sign without its symbol is a near miss.
void drawSign(cv::Mat& image, cv::Rect box, int kind, bool hasSymbol, cv::RNG& random) {
  const cv::Scalar red(45, 40, 215);
  const cv::Scalar blue(190, 95, 20);
  const cv::Scalar white(245, 245, 245);
  const cv::Scalar black(30, 30, 30);
  const SignPainter paint(image, box, random);
  if (kind == warning) {
    paint.polygon({{0, -1}, {1, 0.92F}, {-1, 0.92F}}, red);
    paint.polygon({{0, -0.56F}, {0.66F, 0.71F}, {-0.66F, 0.71F}}, white);
  } else {
    paint.disc(1, white);
    paint.disc(0.9F, kind == ahead ? blue : red);
  }
  if (!hasSymbol) return;
  if (kind == noEntry) {
    paint.bar(0.68F, -0.16F, 0.16F, white);
  } else if (kind == ahead) {
    paint.polygon({{0, -0.7F}, {0.42F, -0.1F}, {-0.42F, -0.1F}}, white);
    paint.bar(0.13F, -0.15F, 0.65F, white);
  } else {
    paint.bar(0.06F, -0.15F, 0.3F, black);
    paint.bar(0.06F, 0.46F, 0.58F, black);
  }
}

void drawSurroundings(cv::Mat& image, cv::RNG& random) {
  cv::Mat coarse(3, 4, CV_8UC3);
  random.fill(coarse, cv::RNG::UNIFORM, 130, 220);
  cv::resize(coarse, image, image.size());
  const int count = static_cast<int>(image.total() / 900);
  for (int i = 0; i < count; ++i) {
    // Large ones first, so that small ones stay visible.
    const int reach = 14 + 110 * (count - i) / count * (count - i) / count;
    const cv::Rect box{random.uniform(-20, image.cols), random.uniform(-20, image.rows),
                       random.uniform(6, reach), random.uniform(6, reach)};
    const int grey = random.uniform(60, 220);
    const auto tinted = [&] { return static_cast<double>(grey + random.uniform(-28, 28)); };
    const cv::Scalar colour{tinted(), tinted(), tinted()};
    if (i % 40 == 39) {
      const int kind = random.uniform(0, 3);
      drawSign(image, {box.tl(), cv::Size(24, 24) + cv::Size(box.width, box.width) / 2}, kind, false, random);
    } else if (i % 3 == 0) {
      cv::rectangle(image, box, colour, cv::FILLED);
    } else if (i % 3 == 1) {
      SignPainter(image, box, random).disc(1, colour);
    } else {
      cv::line(image, box.tl(), box.br() - cv::Point(reach / 2, 0), colour, 1 + i % 4, cv::LINE_AA);
    }
  }
}

}  // namespace

Street drawStreet(cv::Size size, int signCount, cv::RNG& random) {
  Street street{cv::Mat(size, CV_8UC3), {}};
  drawSurroundings(street.image, random);
  for (int i = 0; i < signCount; ++i) {
    const int column = size.width / signCount;
    const int height = random.uniform(28, 80);
    const int width = height * random.uniform(85, 101) / 100;
    const cv::Rect box{i * column + random.uniform(4, column - width - 4),
                       random.uniform(4, size.height - height - 4), width, height};
    const int kind = random.uniform(0, 3);
    drawSign(street.image, box, kind, true, random);
    street.signs.push_back({signLabels[kind], box});
  }
  cv::Mat noise(size, CV_16SC3);
  random.fill(noise, cv::RNG::NORMAL, 0, 4);
  cv::add(street.image, noise, street.image, cv::noArray(), CV_8U);
  return street;
}

}  // namespace cascade
