// Training a whole detector and running it, through the public calls.

#include <opencv2/imgproc.hpp>

#include "gpu/interface/train_cascade.hpp"
#include "tests/support/labelled_scenes.hpp"
#include "tests/support/random_detector.hpp"

namespace cascade::test {
namespace {

/// Bright rings and dark bars of two shapes, on coloured clutter. Each ring touches the next.
Dataset ringsAndBars(int pictures, cv::RNG& random) {
  Dataset data;
  for (int i = 0; i < pictures; ++i) {
    cv::Mat image;
    cv::cvtColor(drawClutter({160, 120}, random) / 2 + 60, image, cv::COLOR_GRAY2BGR);
    image += cv::Scalar(random.uniform(0, 30), 0, random.uniform(0, 30));
    const int radius = random.uniform(11, 17);
    const cv::Point first(random.uniform(20, 60), random.uniform(20, 40));
    std::vector<cv::Rect> boxes;
    for (int k = 0; k < 3; ++k) {
      const cv::Point centre = first + cv::Point(k * (2 * radius - 2), 0);
      cv::circle(image, centre, radius - 2, {250, 250, 200}, 3);
      boxes.emplace_back(centre.x - radius, centre.y - radius, 2 * radius, 2 * radius);
    }
    boxes.emplace_back(random.uniform(5, 100), random.uniform(65, 90), random.uniform(30, 50),
                       random.uniform(18, 24));
    cv::rectangle(image, boxes.back(), {0, 0, 40}, cv::FILLED);
    data.add(image, boxes, {"ring", "ring", "ring", "bar"});
  }
  return data;
}

TrainOptions briefOptions(int refinerSteps) {
  TrainOptions options = LabelledScenes::cutDownOptions(2);
  options.refinerSteps = refinerSteps;
  return options;
}

/// Adds the text of each message to `told`.
Context cpuTelling(std::string& told) {
  return {.device = "cpu", .onEvent = [&told](const Event& event) {
            if (const auto* message = std::get_if<Message>(&event)) told += message->text + "\n";
          }};
}

void checkSameDetections(const Model& model, const cv::Mat& picture, const DetectOptions& options) {
  const auto fields = [](const Detection& found) { return std::tuple(found.box, found.score, found.label); };
  const std::vector<Detection> expected = Detector(model, {.device = "cpu"}).detect(picture, options);
  const Detector gpu(model, {.device = "cuda"});
  CHECK(!expected.empty());
  // The second call reuses the first one's memory.
  for (int call = 0; call < 2; ++call)
    CHECK(std::ranges::equal(gpu.detect(picture, options), expected, {}, fields, fields));
}

TEST_CASE("A whole detector tells classes and touching objects apart, and its scores are probabilities",
          "[long]") {
  cv::RNG random(1);
  const Model model = train(ringsAndBars(60, random), briefOptions(200), {.device = "cpu"}).model;
  const Dataset unseen = ringsAndBars(30, random);
  const Validation figures = validate(model, unseen, {}, {.device = "cpu"});
  REQUIRE(model.labels() == std::vector<std::string>{"bar", "ring"});
  for (const ClassFigures& each : figures.classes) CHECK(each.averagePrecision > 0.9);
  CHECK(figures.precision > 0.9);
  CHECK(figures.recall > 0.85);

  // The probabilities of all boxes add up to about the number of objects.
  const Detector detector(model, {.device = "cpu"});
  double sum = 0;
  for (const Dataset::Picture& picture : unseen.pictures) {
    for (const Detection& found : detector.detect(picture.pixels, {.minScore = 0})) sum += found.score;
  }
  CHECK(sum == Approx(4 * 30).epsilon(0.15));
}

TEST_CASE("Crops give a whole detector too, which finds their objects in pictures", "[long]") {
  cv::RNG random(5);
  Dataset crops;
  TrainOptions options = briefOptions(200);
  for (const auto& [pixels, boxes, labels] : ringsAndBars(60, random).pictures) {
    crops.add(pixels(boxes.value_or(std::vector<cv::Rect>()).at(0)));
    options.negatives.add(pixels.rowRange(60, 120));
  }
  const Model model = train(crops, options, {.device = "cpu"}).model;
  const ScratchFolder folder;
  model.save(folder.path());
  CHECK(Model::load(folder.path()).isWhole());
  CHECK(!nlohmann::json::parse(readFile(folder / "detector.json")).at("held_out").contains("precision"));
  Dataset unseen = ringsAndBars(20, random);
  unseen.reading.classes = {"ring"};
  CHECK(validate(model, unseen, {}, {.device = "cpu"}).averagePrecision > 0.9);
}

TEST_CASE("Held-out false alarms count in labelled pictures that are no negatives", "[long]") {
  cv::RNG random(6);
  TrainOptions options = briefOptions(100);
  options.negatives.add(drawClutter({160, 120}, random));
  Dataset data = ringsAndBars(60, random);
  // Two rings in three have no box, and so are found wrongly.
  for (Dataset::Picture& picture : data.pictures)
    picture = {picture.pixels, {{picture.boxes.value_or(std::vector<cv::Rect>()).at(0)}}};

  std::optional<HeldOutQuality> quality;
  train(data, options, {.device = "cpu", .onEvent = [&](const Event& event) {
                          if (const auto* ready = std::get_if<DetectorReady>(&event))
                            quality = ready->heldOut;
                        }});
  CHECK(quality.value_or(HeldOutQuality()).averagePrecision == Approx(0.5).margin(0.4));
}

TEST_CASE("Labels that a run cannot use are refused before it trains", "[long]") {
  cv::RNG random(2);
  std::string told;
  const auto errorOfTraining = [&](const Dataset& data, const TrainOptions& options) {
    return errorOf([&] { train(data, options, cpuTelling(told)); });
  };
  CHECK_CONTAINS(errorOf([&] { Dataset().add(cv::Mat1b(9, 9), {{1, 1, 5, 5}}, {"a", "b"}); }),
                 "2 labels for 1 boxes");

  Dataset many;
  for (size_t i = 0; i <= mostClasses; ++i)
    many.add(drawClutter({64, 64}, random), {{9, 9, 24, 24}}, {std::to_string(i)});
  CHECK_CONTAINS(errorOfTraining(many, {}), "101 labels, and a detector takes up to 100");

  Dataset mixed = ringsAndBars(12, random);
  mixed.pictures[0].labels.clear();
  CHECK_CONTAINS(errorOfTraining(mixed, briefOptions(8)), "some objects have no label");
  mixed.reading.classes = {"ring", "bar"};
  CHECK(train(mixed, briefOptions(8), cpuTelling(told)).model.labels() == std::vector<std::string>{"object"});
  CHECK_CONTAINS(told, "all the chosen classes count as one");
}

TEST_CASE("The GPU trains the CPU's whole detector", "[gpu][network]") {
  requireGpuOrSkip();
  cv::RNG random(3);
  const Dataset data = ringsAndBars(20, random);
  const ScratchFolder scratch;
  for (const char* device : {"cpu", "cuda"})
    train(data, briefOptions(40), {.device = device}).model.save(scratch / device);
  for (const char* file : {"proposals.xml", "refiner.onnx", "detector.json"})
    CHECK((readFile(scratch / "cuda" / file) == readFile(scratch / "cpu" / file)));
  checkSameDetections(Model::load(scratch / "cuda"), data.pictures[0].pixels, {.minScore = 0});
}

TEST_CASE("The GPU gives the CPU's boxes and scores with random whole detectors", "[gpu][network]") {
  requireGpuOrSkip();
  cv::RNG random(4);
  for (const int channels : {1, 3}) {
    const Model model = modelWith(randomDetector(channels, {"a", "b"}, random));
    for (const int windows : {5, 700})
      checkSameDetections(model, ringsAndBars(1, random).pictures[0].pixels,
                          {.windows = windows, .minScore = 0});
  }
}

}  // namespace
}  // namespace cascade::test
