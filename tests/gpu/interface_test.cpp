// The public interface, as a program of the user's sees it.

#include <tbb/global_control.h>

#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <regex>

#include "features/base/opencv_view.hpp"
#include "features/base/processor.hpp"
#include "gpu/interface/train_cascade.hpp"
#include "tests/support/labelled_scenes.hpp"
#include "tests/support/opencv_detector.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade::test {
namespace {

struct Labelled {
  cv::Mat image;
  std::vector<cv::Rect> boxes;
};

std::vector<Labelled> drawnPictures(int count, cv::RNG& random) {
  std::vector<Labelled> pictures;
  for (int i = 0; i < count; ++i) {
    const Scene scene = LabelledScenes::faces(random);
    pictures.push_back({scene.image, scene.faces});
  }
  return pictures;
}

Dataset inMemory(const std::vector<Labelled>& pictures) {
  Dataset data;
  for (const auto& [image, boxes] : pictures) data.add(image, boxes);
  return data;
}

TrainOptions quickOptions() {
  TrainOptions options = LabelledScenes::cutDownOptions(3);
  options.noRefiner = true;
  return options;
}

std::optional<Failure::Kind> kindOfFailure(const std::function<void()>& work, const std::string& part = "") {
  try {
    work();
  } catch (const Failure& failure) {
    CHECK_CONTAINS(failure.what(), part);
    return failure.kind();
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("The manual's example trains, detects and validates from memory", "[long]") {
  cv::RNG random(5);
  const std::vector<Labelled> trainingPictures = drawnPictures(30, random);
  const std::vector<Labelled> testPictures = drawnPictures(8, random);
  const cv::Mat frame = testPictures[0].image;
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch / "faces";

  // The example begins.
  cascade::Dataset training;
  for (const auto& [image, boxes] : trainingPictures) training.add(image, boxes);
  cascade::Dataset test;
  for (const auto& [image, boxes] : testPictures) test.add(image, boxes);

  const cascade::Context context{.device = "auto"};
  const cascade::TrainResult result = cascade::train(training, {.recipe = cascade::Recipe::fast}, context);
  result.model.save(folder);  // its cascade.xml runs in stock OpenCV

  const cascade::Detector detector(result.model, context);
  const std::vector<cascade::Detection> found = detector.detect(frame);  // box, score, label
  const cascade::Validation figures = cascade::validate(detector, test);
  std::cout << found.size() << " found; average precision " << figures.averagePrecision << '\n';
  // The example ends.

  CHECK(figures.averagePrecision > 0.9);
  const auto boxesOf = [](const std::vector<Detection>& detections) {
    std::vector<Rect> boxes(detections.size());
    std::ranges::transform(detections, boxes.begin(), [](const Detection& each) { return asRect(each.box); });
    return boxes;
  };
  CHECK(std::ranges::is_permutation(boxesOf(detector.detect(frame, {.minNeighbors = 3})),
                                    detectWithOpenCv(folder / "cascade.xml", asView(frame))));
  CHECK(countFound(testPictures[0].boxes, boxesOf(found)) >= 10);
  const Model loaded = Model::load(folder);
  CHECK(loaded.isWhole());
  CHECK(std::ranges::equal(Detector(loaded, context).detect(frame), found, {}, &Detection::score,
                           &Detection::score));

  const std::string source = readFile(sourceFolder() / "tests/gpu/interface_test.cpp");
  const size_t start = source.find("begins.\n") + 8;
  const std::string example = source.substr(start, source.find("  // The example ends") - start);
  const std::string manual = readFile(sourceFolder() / "docs/library.md");
  for (const std::string_view line : splitLines(example)) CHECK_CONTAINS(manual, std::string(trimmed(line)));
}

TEST_CASE("Pictures in memory give the model and the figures that their files give the programs", "[long]") {
  LabelledScenes scenes;
  scenes.write("train.dat", 12);
  REQUIRE(scenes.train("-data files -numStages 3").exitCode == 0);
  cv::RNG random(5);
  std::vector<Labelled> pictures = drawnPictures(12, random);
  // Colour, opacity and views must not matter.
  cv::cvtColor(pictures[0].image, pictures[0].image, cv::COLOR_GRAY2BGRA);
  cv::copyMakeBorder(pictures[1].image, pictures[1].image, 0, 0, 0, 7, cv::BORDER_CONSTANT);
  pictures[1].image = pictures[1].image.colRange(0, 320);
  const Dataset data = inMemory(pictures);

  const ScratchFolder empty;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(empty.path());
  TrainOptions options = quickOptions();
  options.validate = data;
  const TrainResult result = train(data, options, {.device = "cpu", .threads = 1});
  std::filesystem::current_path(before);
  CHECK(std::filesystem::is_empty(empty.path()));

  result.model.save(scenes / "saved");
  CHECK(readFile(scenes / "saved/cascade.xml") == readFile(scenes / "files/cascade.xml"));
  CHECK(scenes.json("saved/cascade-manifest.json")["options"] ==
        scenes.json("files/cascade-manifest.json")["options"]);
  const double expected = scenes.figures("--model files --truth train.dat").at("average_precision");
  CHECK(expected > 0);
  CHECK(validate(result.model, data).averagePrecision == expected);
  CHECK(result.validation.value_or(Validation()).averagePrecision == expected);
  CHECK(!validate(result.model, data, {.minRecall = 1, .maxFalsePositives = 0}).failedGates.empty());

  const auto imagesIn = [&](const Dataset& truth) {
    return nlohmann::json::parse(validate(result.model, truth).json).at("images");
  };
  CHECK(imagesIn(Dataset(data).add(pictures[2].image, pictures[2].boxes)) == 13);
  CHECK(imagesIn(Dataset(data).add(pictures[2].image, {{1, 1, 24, 24}})) == 12);

  const Model loaded = Model::load(scenes / "saved");
  std::filesystem::remove_all(scenes / "saved");
  int warnings = 0;
  const auto count = [&](const Event& event) {
    if (const auto* message = std::get_if<Message>(&event))
      warnings += static_cast<int>(contains(message->text, "cannot load"));
  };
  CHECK(validate(loaded, data, {}, {.onEvent = count}).averagePrecision == expected);
  CHECK(warnings == 0);
}

TEST_CASE("A GPU's context gives the CPU's model, detections and figures", "[gpu]") {
  requireGpuOrSkip();
  cv::RNG random(5);
  const std::vector<Labelled> pictures = drawnPictures(12, random);
  const Dataset data = inMemory(pictures);
  const Context cpu{.device = "cpu"};
  const Context gpu{.device = "cuda"};
  const ScratchFolder scratch;
  train(data, quickOptions(), cpu).model.save(scratch / "cpu.xml");
  train(data, quickOptions(), gpu).model.save(scratch / "gpu.xml");
  CHECK(readFile(scratch / "gpu.xml") == readFile(scratch / "cpu.xml"));

  for (const auto& [model, options] : {std::pair(Model::load(scratch / "gpu.xml"), DetectOptions()),
                                       {Model::load("hog:people"), DetectOptions{.hitThreshold = -2}}}) {
    const std::vector<Detection> expected = Detector(model, cpu).detect(pictures[0].image, options);
    const std::vector<Detection> found = Detector(model, gpu).detect(pictures[0].image, options);
    CHECK(!found.empty());
    CHECK(std::ranges::equal(found, expected, {}, &Detection::box, &Detection::box));
    CHECK(std::ranges::equal(found, expected, {}, &Detection::score, &Detection::score));
    CHECK(validate(model, data, {}, gpu).averagePrecision == validate(model, data, {}, cpu).averagePrecision);
  }
}

TEST_CASE("A saved model keeps its label, and replaces no file of the user's", "[long]") {
  LabelledScenes scenes;
  cv::RNG random(5);
  std::string table = "filename,class,xmin,ymin,xmax,ymax\n";
  for (int i = 0; const auto& [image, boxes] : drawnPictures(12, random)) {
    const std::string name = fmt::format("{}.png", i++);
    put(scenes / "set" / name, image);
    for (const cv::Rect& box : boxes)
      table += fmt::format("{},a face,{},{},{},{}\n", name, box.x, box.y, box.br().x, box.br().y);
  }
  scenes.text("set/boxes.csv", table);
  const Model model = train(Dataset::open(scenes / "set", {.classes = {"a face"}}), quickOptions()).model;
  model.save(scenes / "saved");
  model.save(scenes / "saved");
  CHECK(Detector(Model::load(scenes / "saved"))
            .detect(cv::imread((scenes / "set/0.png").string()))
            .at(0)
            .label == "a face");
  Dataset named = inMemory(drawnPictures(12, random));
  named.reading.classes = {"face"};
  train(named, quickOptions()).model.save(scenes / "saved");
  CHECK(Model::load(scenes / "saved").label() == "face");
  named.reading.classes = {"head"};
  train(named, quickOptions()).model.save(scenes / "saved");
  CHECK(Model::load(scenes / "saved").label() == "head");
  scenes.text("begun/stage0.xml", "<opencv_storage/>");
  model.save(scenes / "begun");
  CHECK(!exists(scenes / "begun/cascade-manifest.json"));
  for (const char* name : {"", "a.xml.gz"})
    CHECK(kindOfFailure([&] { model.save(name); }) == Failure::Kind::usage);
  scenes.text("mine.xml", "<notes/>");
  CHECK(kindOfFailure([&] { model.save(scenes / "mine.xml"); }) == Failure::Kind::usage);
  CHECK(readFile(scenes / "mine.xml") == "<notes/>");
  model.save(scenes / "mine.xml", true);
  CHECK(Model::load(scenes / "mine.xml").stageCount() == 3);
}

TEST_CASE("A call reports to its own context, stops when asked, and leaves the process as it was") {
  cv::RNG random(5);
  const Dataset data = inMemory(drawnPictures(6, random));
  const ScratchFolder scratch;
  put(scratch / "a.png", noise({40, 40}, random));
  TrainOptions options = quickOptions();
  options.negatives = Dataset::open(scratch / "a.png");
  const size_t threads = allowedThreads();
  std::stop_source stop;
  std::string messages;
  const auto listen = [&](const Event& event) {
    if (const auto* message = std::get_if<Message>(&event)) messages += message->text + "\n";
    if (std::holds_alternative<StageStarted>(event)) stop.request_stop();
    CHECK(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) == threads);
  };
  const Context context{.device = "cpu", .threads = 1, .stop = stop.get_token(), .onEvent = listen};
  CHECK(kindOfFailure([&] { train(data, options, context); }) == Failure::Kind::interrupted);
  CHECK_CONTAINS(messages, "device: CPU, 1 thread,");
  CHECK(cv::Mat::getDefaultAllocator() == cv::Mat::getStdAllocator());
}

TEST_CASE("Wrong arguments are usage failures that name the option, and no flag") {
  const cv::Mat1b image(64, 64, uint8_t{0});
  const Dataset data = Dataset().add(image);
  const Detector people(Model::load("hog:people"), {.device = "cpu"});
  for (const auto& [message, work] : std::vector<std::pair<std::string, std::function<void()>>>{
           {"`num_pos` is 0", [&] { train(data, {.numPos = 0}); }},
           {"`hold_out` is nan", [&] { train(data, {.holdOut = std::nan("")}); }},
           {"`rotation` is not an option of the classic",
            [&] { train(data, {.recipe = Recipe::classic, .rotation = 0}); }},
           {"`frame_step` is 0", [&] { train({.paths = {"a"}, .reading = {.frameStep = 0}}); }},
           {"`device` cannot be", [&] { train(data, {}, {.device = "gpu"}); }},
           {"`memory` cannot be", [&] { train(data, {}, {.memory = "much"}); }},
           {"`positives`", [&] { train({}); }},
           {"`scale_factor` is 1", [&] { people.detect(image, {.scaleFactor = 1}); }},
           {"`min_size`", [&] { people.detect(image, {.minSize = {-1, 4}}); }},
           {"must be 8-bit", [&] { people.detect(cv::Mat1f(9, 9)); }},
           {"must be 8-bit", [&] { Dataset().add(cv::Mat()); }},
           {"`iou` is 2", [&] { validate(people, data, {.iou = 2}); }},
           {"no splits", [&] { data.split("test"); }}}) {
    CHECK(kindOfFailure(work, message) == Failure::Kind::usage);
  }
}

TEST_CASE("A split that is asked for is the one that is read, or an error") {
  Inputs inputs;
  for (const std::string name : {"set/train/a", "set/test/b", "flat/c", "half/train/d"}) {
    inputs.picture(name + ".png");
    inputs.text(name + ".txt", "0 0.5 0.5 0.5 0.5\n");
  }
  inputs.text("list.dat", "flat/c.png 1 1 1 20 20\n");
  const auto firstOf = [&](const std::string& path, const std::string& split, Purpose purpose) {
    const ImageSet set = readDataset(Dataset::open(inputs / path).split(split), purpose);
    return fmt::format("{} of {}", set.entries.at(0).file.stem().string(), set.entries.size());
  };
  for (const Purpose purpose : {Purpose::objects, Purpose::truth, Purpose::backgrounds}) {
    CHECK(firstOf("set", "train", purpose) == "a of 1");
    CHECK(firstOf("set", "test", purpose) == "b of 1");
    for (const char* path : {"flat", "half", "list.dat"})
      CHECK_CONTAINS(errorOf([&] { firstOf(path, "test", purpose); }), " has no ");
  }
  inputs.text("a.vec", "");
  TrainOptions options;
  options.negatives = Dataset::open(inputs / "flat");
  CHECK_CONTAINS(errorOf([&] { train(Dataset::open(inputs / "a.vec").split("test"), options); }), " has no ");
}

TEST_CASE("One Detector serves several threads") {
  cv::RNG random(1);
  const cv::Mat image = noise({160, 200}, random);
  const Detector detector(Model::load("hog:daimler"), {.threads = 1});
  const auto boxesOf = [&] {
    std::vector<cv::Rect> boxes;
    for (const Detection& found : detector.detect(image, {.minNeighbors = 0, .hitThreshold = -9}))
      boxes.push_back(found.box);
    return boxes;
  };
  const std::vector<cv::Rect> expected = boxesOf();
  CHECK(expected.size() > 100);
  std::vector<std::future<std::vector<cv::Rect>>> others(4);
  for (auto& other : others) other = std::async(std::launch::async, boxesOf);
  for (auto& other : others) CHECK((other.get() == expected));
}

TEST_CASE("The library's sources spell no flag, and every option that they name exists") {
  const std::regex literal(R"re("(?:\\.|[^"\\])*")re");
  const std::regex flag(R"re([ "]--?[a-z][a-zA-Z-]*[ ",.])re");
  const Fields ofOneProgram{action("pictures", "", {})};
  size_t named = 0;
  for (const char* folder : {"features", "samples", "trainer", "gpu"}) {
    for (const std::filesystem::path& file :
         std::filesystem::recursive_directory_iterator(sourceFolder() / folder)) {
      if (!hasExtension(file, ".cpp .hpp .cu .cuh")) continue;
      for (const TextLine& line : readTextLines(file)) {
        if (!contains(line.text, "\"")) continue;
        for (std::sregex_iterator at(line.text.begin(), line.text.end(), literal);
             at != std::sregex_iterator(); ++at) {
          const std::string text = at->str();
          CAPTURE(file, line.number);
          // A whole command of one of the programs may be recommended.
          const bool isCommand = contains(text, "-cascade -") || contains(text, "create-samples -");
          if (!isCommand && contains(text, "-")) CHECK(!std::regex_search(text, flag));
          if (!contains(text, "`") || contains(text, "`{") || contains(text, "`bgcolor`")) continue;
          CHECK(!contains(withFlags(text, ofOneProgram), "`"));
          ++named;
        }
      }
    }
  }
  CHECK(named > 50);
}

}  // namespace cascade::test
