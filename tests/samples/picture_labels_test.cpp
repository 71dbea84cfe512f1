#include "samples/windows/picture_labels.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "samples/augmentation/sheets.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/windows/window_choice.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade::test {
namespace {

/// Black pictures, each with a white square for its object. The small ones share a sheet.
ImageStore whiteSquares(const Inputs& inputs) {
  std::string list;
  for (int i = 0; const auto& [size, box] : {std::pair(cv::Size(300, 170), cv::Rect(40, 95, 44, 44)),
                                             {{120, 90}, {60, 25, 30, 30}},
                                             {{100, 130}, {20, 70, 36, 36}}}) {
    cv::Mat1b image = cv::Mat1b::zeros(size);
    image(box) = 255;
    put(inputs / fmt::format("{}.png", i), image);
    list += fmt::format("{}.png 1 {} {} {} {}\n", i++, box.x, box.y, box.width, box.height);
  }
  inputs.text("info", list);
  return {inputs.read("info"), {.window = {20, 20}, .keepsObjects = true}};
}

/// The window's largest overlap with a white shape that is really in the sheet's pixels.
class WhiteShapes {
 public:
  explicit WhiteShapes(ImageView sheet) {
    cv::Mat centres;
    count_ = cv::connectedComponentsWithStats(asMat(sheet) > 200, shapes_, stats_, centres);
  }

  double overlapOf(Rect window) const {
    const cv::Rect box = asCvRect(window);
    double most = 0;
    for (int i = 1; i < count_; ++i) {
      const double shared = cv::countNonZero(shapes_(box & cv::Rect({}, shapes_.size())) == i);
      most = std::max(most, shared / (box.area() + stats_(i, cv::CC_STAT_AREA) - shared));
    }
    return most;
  }

 private:
  cv::Mat shapes_;
  cv::Mat1i stats_;
  int count_;
};

}  // namespace

TEST_CASE("In every view of a picture, the negatives are the windows that miss its objects") {
  const Inputs inputs;
  const ImageStore store = whiteSquares(inputs);
  for (const bool warps : {false, true}) {
    Sheets sheets({20, 20},
                  {.flips = warps ? 0 : flipsAndTurns, .zoom = warps ? 1.8 : 0, .mostOverlap = 0.25});
    sheets.add(store, {0, 1, 2}, 1'500'000, Random(3, Draw::sheets));
    REQUIRE(sheets.count() >= 16);
    size_t onObjects = 0;
    size_t nearMisses = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < sheets.count(); ++i) {
      const Image image = sheets.render(i);
      const WhiteShapes shapes(image.view);
      const DetectionPlan plan = detectionPlan(image.view.size, {20, 20}, {});
      for (size_t number = 0; number < plan.windowCount; number += 53) {
        const double overlap = shapes.overlapOf(plan.boxOf(number));
        const bool isNegative = sheets.isBackground(i, plan.boxOf(number));
        // A warp turns a box into another shape, and cuts it at the border.
        const double doubt = warps ? 0.25 : 0.01;
        wrong += (isNegative ? overlap > 0.25 + doubt : overlap < 0.25 - doubt) ? 1 : 0;
        onObjects += overlap > 0.5 ? 1 : 0;
        nearMisses += isNegative && overlap > 0.1 ? 1 : 0;
      }
    }
    // Where a warp reflects the picture, an object and its mirror image may join into one shape.
    CHECK(wrong <= (warps ? onObjects / 25 : 0));
    CHECK(onObjects > 50);
    CHECK(nearMisses > 500);
  }
}

TEST_CASE("Ignored boxes, odd shapes and unlabelled parts keep windows from being negatives") {
  PictureLabels labels{.objects = {{100, 100, 80, 5}}, .ignored = {{300, 0, 100, 100}}, .unlabelled = {}};
  const auto allows = [&](cv::Rect2f box) { return labels.allowNegative(box, {10, 10}, 0.25); };
  CHECK(!allows({130, 92, 20, 20}));  // where its positives are cut, though it overlaps the label by 0.14
  CHECK(allows({144, 92, 20, 20}));
  CHECK(!allows({320, 20, 10, 10}));
  CHECK(allows({200, 0, 400, 400}));
  CHECK(allows({10, 10, 20, 20}));
  labels.unlabelled = {0, 0, 600, 400};
  CHECK(!allows({10, 10, 20, 20}));
  CHECK(allows({144, 92, 20, 20}));
}

TEST_CASE("Labelled pictures are background unless other negatives are named in their place") {
  Inputs inputs;
  for (const char* name : {"a.png", "crop.png", "other.png", "empty/e.png"}) inputs.picture(name);
  inputs.text("info", "a.png 1 10 10 20 20\na.png 1 40 10 20 20\ncrop.png 1 0 0 80 60\n");
  inputs.text("more", "other.png 1 5 5 20 20\n");
  const auto described = [&](const std::vector<std::string>& negatives) {
    TrainOptions options{.recipe = Recipe::fast};
    for (const std::string& name : negatives) options.negatives.paths.push_back(inputs / name);
    const TrainingSettings settings = settingsFor({{inputs / "info"}}, options);
    const Negatives read = readNegatives(settings, readPositives(settings, Size{12, 12}, {}),
                                         AnnotatedAs::wholePictures, HostBudget({}), {});
    std::string text;
    for (const auto& picture : read.backgrounds.backgrounds()) {
      text += fmt::format("{} {} {}{}; ", read.backgrounds.set().entries[picture.entry].file.stem().string(),
                          picture.labels.objects.size(), picture.labels.ignored.size(),
                          picture.labels.unlabelled.empty() ? "" : " partly");
    }
    return text;
  };
  CHECK(described({}) == "a 2 0; ");
  CHECK(described({"empty"}) == "a 2 0 partly; e 0 0; ");
  CHECK(described({"empty", "a.png"}) == "a 2 0; e 0 0; ");
  inputs.picture("tiny.png", {8, 8});
  CHECK_CONTAINS(errorOf([&] { described({"tiny.png"}); }), "no usable background");
  CHECK(described({"empty", "info", "more"}) == "a 2 0; e 0 0; other 0 1; ");
}

TEST_CASE("A recipe's window follows the small objects' size, and lies between their shapes") {
  Inputs inputs;
  inputs.picture("a.png", {1200, 900});
  const auto windowFor = [&](const std::string& boxes, Size given = {}) {
    inputs.text("info", fmt::format("a.png 2 {}\n", boxes));
    return windowToFindObjects(inputs.read("info"), given);
  };
  CHECK(windowFor("0 0 60 60 100 0 200 200") == Size{30, 30});
  CHECK(windowFor("0 0 400 400 400 0 500 500") == Size{36, 36});
  CHECK(windowFor("0 0 20 20 100 0 200 200") == Size{16, 16});
  CHECK(windowFor("0 0 10 10 100 0 200 200") == Size{12, 12});
  CHECK(windowFor("0 0 3 3 100 0 200 200") == Size{10, 10});
  CHECK(windowFor("0 0 60 60 100 0 240 60") == Size{42, 21});
  CHECK(windowFor("0 0 60 60 100 0 240 60", {0, 10}) == Size{20, 10});
  // Crops say nothing of the size at which objects are met.
  CHECK(windowFor("0 0 1200 900 0 0 1200 900") == Size{28, 21});
}

TEST_CASE(
    "A rare class of small objects decides the window and the pictures' size, but a few strays do not") {
  Inputs inputs;
  inputs.picture("a.png", {1200, 900});
  const auto choicesWith = [&](int small) {
    std::string table = "filename,class,xmin,ymin,xmax,ymax\n";
    for (int i = 0; i < 200; ++i) {
      const int side = i < small ? 20 : 200;
      table += fmt::format("a.png,{},{},0,{},{}\n", i < small ? "small" : "large", i, i + side, side);
    }
    inputs.text("boxes.csv", table);
    const ImageSet set =
        readDataset({{inputs / "boxes.csv"}}, Purpose::objects, {.takesSeveralClasses = true});
    const Size window = windowToFindObjects(set, {});
    return std::pair(window,
                     usefulPictureSide(cutCrops(set, window, Fit::matchArea, SIZE_MAX, {}).patches, window));
  };
  CHECK(choicesWith(5) == std::pair(Size{16, 16}, 2880));
  CHECK(choicesWith(4) == std::pair(Size{36, 36}, 648));
}

TEST_CASE("A patch has the area of its box, and large pictures shrink until objects are three windows wide") {
  const cv::Mat1b image = cv::Mat1b::zeros(900, 1200);
  const ObjectPatch patch = patchMatching(image, {400, 400, 400, 100}, {20, 20}, 0);
  // The box of 200×200 has 60 pixels of surroundings on each side, and all is shrunk to four times the
  // window.
  CHECK(patch.pixels.size() == cv::Size(128, 128));
  CHECK(cv::Rect(patch.box) == cv::Rect(24, 24, 80, 80));
  CHECK(usefulPictureSide({&patch, 1}, {40, 40}) == 720);
  CHECK(usefulPictureSide({&patch, 1}, {20, 20}) == 640);
}

}  // namespace cascade::test
