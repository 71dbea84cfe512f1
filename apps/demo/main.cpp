// The two steps of scripts/demo that are not training.

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/common/program.hpp"
#include "apps/demo/drawn_faces.hpp"
#include "features/opencv_view.hpp"
#include "samples/errors.hpp"
#include "trainer/detection/opencv_detector.hpp"

namespace cascade {
namespace {

void drawDetections(const std::string& model, const std::string& picture) {
  cv::RNG random(2);
  const Scene scene = drawScene(random);
  const std::vector<Rect> boxes = detectWithOpenCv(model, asView(scene.image));
  cv::Mat colour;
  cv::cvtColor(scene.image, colour, cv::COLOR_GRAY2BGR);
  for (const Rect box : boxes)
    cv::rectangle(colour, cv::Rect(box.x, box.y, box.width, box.height), {0, 255, 0}, 2);
  if (!cv::imwrite(picture, colour)) throw Error("cannot write {}", picture);
  const size_t found = countFound(scene.faces, boxes);
  fmt::print("OpenCV found {} of {} faces, and drew {} boxes in all: {}\n", found, scene.faces.size(),
             boxes.size(), picture);
  if (2 * found < scene.faces.size()) throw Error("the detector does not work");
}

void run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "samples") {
    writeTrainingSet(words[1], {.positiveCount = 3000, .backgrounds = std::vector(200, Size{480, 360})});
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
