// Draws the practice set of scripts/demo. docs/tutorial.md says what it holds.

#include "apps/common/program.hpp"
#include "apps/demo/drawn_faces.hpp"
#include "apps/demo/drawn_signs.hpp"
#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

/// scripts/demo-steps has seen to it that the folder is the demo's own.
void saveImage(const std::filesystem::path& file, const cv::Mat& image) {
  std::filesystem::create_directories(file.parent_path());
  writeFileAtomically(file, encodeImage(image, file), Durability::unsynced);
}

/// Saves the picture, and beside it its boxes in Pascal VOC.
void saveLabelled(std::filesystem::path file, const Street& street) {
  saveImage(file, street.image);
  std::string text = fmt::format("<annotation>\n  <filename>{}</filename>\n", file.filename().string());
  for (const auto& [label, box] : street.signs) {
    text += fmt::format(
        "  <object>\n    <name>{}</name>\n"
        "    <bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>\n  </object>\n",
        label, box.x, box.y, box.br().x, box.br().y);
  }
  writeFileAtomically(file.replace_extension("xml"), text + "</annotation>\n", Durability::unsynced);
}

Street mirrored(const Street& street) {
  Street result{{}, street.signs};
  cv::flip(street.image, result.image, 1);
  for (Street::Sign& sign : result.signs) sign.box.x = street.image.cols - sign.box.br().x;
  return result;
}

void writePracticeSet(const std::filesystem::path& folder) {
  writeTrainingSet(folder, {.positiveCount = 3000, .backgrounds = std::vector(50, Size{480, 360})});

  const cv::Size size(320, 240);
  cv::RNG random(3);
  const auto draw = [&] { return drawStreet(size, random.uniform(1, 4), random); };
  const Street first = draw();
  saveLabelled(folder / "labelled/0.jpg", first);
  for (int i = 1; i < 200; ++i) saveLabelled(folder / fmt::format("labelled/{}.jpg", i), draw());
  for (int i = 0; i < 40; ++i) saveLabelled(folder / fmt::format("test/street-{}.jpg", i), draw());
  for (int i = 0; i < 20; ++i) {
    saveImage(folder / fmt::format("photos/new-{}.jpg", i), draw().image);
    saveImage(folder / fmt::format("empty/{}.jpg", i), drawStreet(size, 0, random).image);
  }
  cv::RNG another(5);
  saveImage(folder / "photo.png", drawStreet({800, 240}, 8, another).image);
  // It is for the leakage check to find, and tells scripts/demo-steps that the set is complete.
  saveLabelled(folder / "test/planted-copy.jpg", mirrored(first));
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("demo-helper", [&] {
    if (argc != 2) throw cascade::Error("usage: demo-helper FOLDER");
    cascade::writePracticeSet(argv[1]);
  });
}
