#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "features/base/files.hpp"
#include "features/surf/surf_description.hpp"
#include "features/surf/surf_engine.hpp"
#include "samples/io/area_resize.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

cv::Mat1f recordedRows(const std::string& name, int columns, size_t headerBytes = 0) {
  std::string bytes = readFile(dataFolder() / "surf" / name).substr(headerBytes);
  return cv::Mat(static_cast<int>(bytes.size() / sizeof(float)) / columns, columns, CV_32F, bytes.data())
      .clone();
}

cv::KeyPoint keypointIn(const float* row) {
  return {row[0], row[1], row[2], row[3], row[4], static_cast<int>(row[5]), static_cast<int>(row[6])};
}

void checkCloseDescriptors(const cv::Mat& ours, const cv::Mat& theirs) {
  REQUIRE(ours.size() == theirs.size());
  int close = 0;
  double farthest = 0;
  for (int i = 0; i < ours.rows; ++i) {
    const double distance = cv::norm(ours.row(i), theirs.row(i));
    close += distance <= 1e-4 ? 1 : 0;
    farthest = std::max(farthest, distance);
  }
  CHECK(close >= 0.99 * ours.rows);
  CHECK(farthest <= 0.02);
}

void checkSameFeatures(const SurfFeatures& ours, const SurfFeatures& theirs) {
  REQUIRE(ours.keypoints.size() == theirs.keypoints.size());
  CHECK(
      std::ranges::equal(ours.keypoints, theirs.keypoints, [](const cv::KeyPoint& a, const cv::KeyPoint& b) {
        return a.pt == b.pt && a.size == b.size && a.response == b.response && a.octave == b.octave &&
               a.class_id == b.class_id && std::abs(a.angle - b.angle) <= 1e-3;
      }));
  checkCloseDescriptors(ours.descriptors, theirs.descriptors);
}

void checkRecord(const Device& device, const std::string& name, const SurfOptions& options,
                 const cv::Mat& image, const cv::Mat1b& mask = {}) {
  CAPTURE(name);
  const cv::Mat1f rows = recordedRows("cv310-" + name + ".f32", options.extended ? 135 : 71);
  SurfFeatures recorded;
  for (int i = 0; i < rows.rows; ++i) {
    // OpenCV has dropped these since 2018, after the recording.
    if (!mask.empty() && mask(keypointIn(rows[i]).pt) == 0) continue;
    recorded.keypoints.push_back(keypointIn(rows[i]));
    recorded.descriptors.push_back(cv::Mat(rows.row(i).colRange(7, rows.cols)));
  }
  checkSameFeatures(Surf(options, device).detect({image}, {mask}).front(), recorded);
}

/// The plain way: a whole window, which is then resized.
cv::Mat1f plainDescriptor(const cv::Mat1b& image, const cv::KeyPoint& keypoint, bool upright) {
  const TurnedWindow window(asSize(image.size()),
                            {keypoint.pt.x, keypoint.pt.y, keypoint.size, keypoint.angle}, upright);
  const auto quadAt = [&](int x, int y) {
    const int right = std::min(x + 1, image.cols - 1);
    const int below = std::min(y + 1, image.rows - 1);
    return asQuad(image(y, x), image(y, right), image(below, x), image(below, right));
  };
  cv::Mat1b samples(window.side(), window.side());
  TurnedWindow::Vector row = window.firstRow();
  for (int y = 0; y < samples.rows; ++y, row = window.rowAfter(row)) {
    for (int x = 0; x < samples.cols; ++x) samples(y, x) = window.sampleOfRow<RealCoordinate>(row, x, quadAt);
  }
  const cv::Mat patch = resizedByArea(samples, {patchSide, patchSide});
  cv::Mat1f values(1, 4 * regionCount);
  for (int region = 0; region < regionCount; ++region)
    describeRegion(patch.data, surfTables(), region, false, values[0] + 4 * region);
  const float scale = unitScale(values[0], values.cols);
  for (float& value : values) value *= scale;
  return values;
}

}  // namespace

void requireSurf() {
  if (!Surf::isBuiltIn()) skipTest("this build has no SURF");
}

void checkSurfOnRecords(const Device& device) {
  const cv::Mat image = cv::imread((dataFolder() / "surf/tsukuba-grey.pgm").string(), cv::IMREAD_GRAYSCALE);
  cv::Mat1b chequers(image.size());
  chequers.forEach(
      [](uint8_t& value, const int* at) { value = (at[0] / 48 + at[1] / 48) % 2 == 0 ? 255 : 0; });
  checkRecord(device, "default", {}, image);
  checkRecord(device, "extended", {.threshold = 500, .extended = true}, image);
  checkRecord(device, "upright", {.threshold = 500, .upright = true}, image);
  checkRecord(device, "upright-extended", {500, 3, 2, true, true}, image);
  checkRecord(device, "masked", {}, image, chequers);
  checkRecord(device, "small", {10, 4, 4}, image(cv::Rect(120, 100, 75, 61)));

  std::vector<float> fields;
  cv::FileStorage((dataFolder() / "surf/keypoints.xml.gz").string(), cv::FileStorage::READ)["keypoints"] >>
      fields;
  std::vector<cv::KeyPoint> given;
  for (size_t i = 0; i < fields.size(); i += 7) given.push_back(keypointIn(&fields[i]));
  checkCloseDescriptors(Surf({}, device).describe({image}, {given}).front().descriptors,
                        recordedRows("descriptor-surf", 64, 16));
}

void checkSurfBatches(const Device& device, int rounds) {
  cv::RNG random(14);
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    const SurfOptions options{round == 0 ? 0. : 300., 1 + round % 4,  round == 0 ? 6 : 1 + round % 3,
                              round % 2 == 1,         round % 3 == 1, round % 4 == 2 ? 20 : 0};
    // At a threshold of 0, a fine grid of dots has more keypoints than any photograph.
    cv::Mat1b dots(90, 90);
    random.fill(dots, cv::RNG::UNIFORM, 0, 30);
    dots.forEach([](uint8_t& value, const int* at) { value += (at[0] / 6 + at[1] / 6) % 2 * 200; });
    const std::vector<cv::Mat> images{clutterIn(3, {131, 97}, random), clutterIn(1, {20, 9}, random), dots,
                                      clutterIn(4, {120, 150}, random)(cv::Rect(7, 3, 100, 140))};
    const std::vector<cv::Mat> masks{clutterIn(1, {131, 97}, random) > 100, {}, {}, {}};
    Surf surf(options, device);
    Surf alone(options, Device("cpu"));
    const std::vector<SurfFeatures> batch = surf.detect(images, masks);
    CHECK((batch[1].keypoints.empty() && !batch[3].keypoints.empty()));
    surf.describeAsync(images, {batch[0].keypoints, {}, batch[2].keypoints, batch[3].keypoints});
    const std::vector<SurfFeatures> described = surf.finish(Memory::gpu);
    for (size_t i = 0; i < images.size(); ++i) {
      cv::Mat grey = images[i].clone();
      if (grey.channels() > 1) cv::cvtColor(images[i], grey, cv::COLOR_BGR2GRAY);
      checkSameFeatures(batch[i], alone.detect({grey}, {masks[i]}).front());
      cv::Mat again;
      device.copyAsync(described[i].descriptors, again);
      device.wait();
      CHECK(areIdentical(again, batch[i].descriptors));
    }
  }
}

void checkSurfWindows(const Device& device, float largestKeypoint) {
  cv::RNG random(17);
  const int side = static_cast<int>(0.6F * largestKeypoint) + 30;
  // A steep ramp turns the keypoints on it onto an axis, or nearly so.
  cv::Mat1b ramp = noise({side, side}, random) / 200;
  ramp.forEach([](uint8_t& value, const int* at) { value += at[1] % 31 * 8; });
  const std::vector<cv::Mat> images{noise({side + 13, side}, random), ramp};
  std::vector<cv::KeyPoint> given{{side / 2.F, side / 2.F, largestKeypoint}, {20, 20, 15}, {9.5F, 0, 22.5F}};
  for (float size = 2; size < largestKeypoint; size += size < 30 ? 0.7F : size / 2)
    given.emplace_back(random.uniform(-3.F, side + 3.F), random.uniform(-3.F, side + 3.F), size);
  int unsuited = 0;
  for (const bool upright : {false, true}) {
    const std::vector<SurfFeatures> all = Surf({.upright = upright}, device).describe(images, {given, given});
    for (size_t i = 0; i < images.size(); ++i) {
      REQUIRE(all[i].keypoints.front().size == largestKeypoint);
      for (int row = 0; const cv::KeyPoint& keypoint : all[i].keypoints) {
        CAPTURE(upright, i, keypoint.pt, keypoint.size, keypoint.angle);
        CHECK(areIdentical(all[i].descriptors.row(row++), plainDescriptor(images[i], keypoint, upright)));
        if (!TurnedWindow({}, {keypoint.pt.x, keypoint.pt.y, keypoint.size, keypoint.angle}, upright)
                 .suitsFixedPoint())
          ++unsuited;
      }
    }
  }
  CHECK(unsuited > 0);
}

}  // namespace cascade::test
