// The two steps of scripts/demo that are not training.

#include "apps/common/program.hpp"
#include "apps/demo/drawn_faces.hpp"
#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/opencv_geometry.hpp"
#include "features/base/opencv_objdetect.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

/// scripts/demo-steps has seen to it that the folder is the demo's own.
void saveImage(const std::filesystem::path& file, const cv::Mat& image) {
  writeFileAtomically(file, encodeImage(image, file), Durability::unsynced);
}

/// Writes test.dat and its pictures. The last is a turned background, for the leakage check to find.
void writeTestSet(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder / "test");
  cv::RNG random(3);
  std::string truth;
  for (int i = 0; i < 8; ++i) {
    const Scene scene = drawScene(random);
    const std::string name = fmt::format("test/{}.png", i);
    saveImage(folder / name, scene.image);
    truth += fmt::format("{} {}", name, scene.faces.size());
    for (const cv::Rect& face : scene.faces)
      truth += fmt::format(" {} {} {} {}", face.x, face.y, face.width, face.height);
    truth += "\n";
  }
  const cv::Mat background = decodeGrey(folder / "bg/0.png");
  cv::Mat turned;
  cv::warpAffine(background, turned, cv::getRotationMatrix2D(cv::Point(background.size() / 2), 10, 1.3),
                 background.size());
  saveImage(folder / "test/planted-copy.jpg", turned);
  writeFileAtomically(folder / "test.dat", truth + "test/planted-copy.jpg 0\n");
}

void drawDetections(const std::string& model, const std::string& picture) {
  cv::RNG random(2);
  const Scene scene = drawScene(random);
  std::vector<cv::Rect> detected;
  cv::CascadeClassifier(model).detectMultiScale(scene.image, detected);
  std::vector<Rect> boxes(detected.size());
  std::ranges::transform(detected, boxes.begin(), asRect);
  cv::Mat colour;
  cv::cvtColor(scene.image, colour, cv::COLOR_GRAY2BGR);
  for (const cv::Rect& box : detected) cv::rectangle(colour, box, {0, 255, 0}, 2);
  saveImage(picture, colour);
  const size_t found = countFound(scene.faces, boxes);
  fmt::print("OpenCV found {} of {} faces, and drew {} boxes in all: {}\n", found, scene.faces.size(),
             boxes.size(), picture);
  if (2 * found < scene.faces.size()) throw Error("the detector does not work");
}

void run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "samples") {
    writeTrainingSet(words[1], {.positiveCount = 3000, .backgrounds = std::vector(200, Size{480, 360})});
    writeTestSet(words[1]);
  } else if (words.size() == 3 && words[0] == "detect") {
    drawDetections(words[1], words[2]);
  } else {
    throw Error("usage: demo-helper samples FOLDER | demo-helper detect MODEL PICTURE");
  }
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("demo-helper", [&] { cascade::run({argv + 1, argv + argc}); });
}
