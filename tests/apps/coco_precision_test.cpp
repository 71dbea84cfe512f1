#include "gpu/interface/train_cascade.hpp"
#include "tests/support/detector_checks.hpp"
#include "tests/support/validating.hpp"

namespace cascade::test {
namespace {

/// A COCO file and results for it, which both pycocotools and we read.
struct CocoCase {
  using Json = nlohmann::json;

  void addObject(const Json& image, int category, cv::Rect2d box, bool isCrowd = false) {
    // pycocotools takes a match with the id 0 for none.
    objects.push_back({{"id", objects.size() + 1},
                       {"image_id", image},
                       {"category_id", category},
                       {"area", box.area()},
                       {"bbox", {box.x, box.y, box.width, box.height}},
                       {"iscrowd", isCrowd ? 1 : 0}});
  }
  void addResult(const Json& image, int category, cv::Rect2d box, double score) {
    results.push_back({{"image_id", image},
                       {"category_id", category},
                       {"bbox", {box.x, box.y, box.width, box.height}},
                       {"score", score}});
  }
  void write(const Validating& folder, const std::string& name) const {
    folder.text(name + "-truth.json", Json{{"info", Json::object()},
                                           {"images", images},
                                           {"categories", categories},
                                           {"annotations", objects}}
                                          .dump());
    folder.text(name + "-results.json", results.dump());
  }

  Json images = Json::array(), categories = Json::array(), objects = Json::array(), results = Json::array();
};

nlohmann::json askPycocotools(const Validating& folder, const std::vector<std::string>& names) {
  std::vector<std::string> command{requireVariable("CASCADE_COCO_PYTHON", "a Python with pycocotools"),
                                   (sourceFolder() / "tests/support/coco_reference.py").string()};
  command.insert(command.end(), names.begin(), names.end());
  const ProcessResult result = ChildProcess(command, folder.path()).wait();
  CAPTURE(result.errors);
  REQUIRE(result.exitCode == 0);
  return nlohmann::json::parse(result.output);
}

void checkAsPycocotools(const nlohmann::json& ours, const nlohmann::json& theirs) {
  CAPTURE(theirs);
  for (const char* key :
       {"coco_average_precision", "coco_average_precision_50", "coco_average_precision_75"}) {
    CAPTURE(key, ours[key]);
    CHECK(ours[key] > 0);
    CHECK(std::abs(ours[key].get<double>() - theirs[key].get<double>()) < 1e-12);
  }
  for (const auto& each : ours["classes"]) {
    const double expected = theirs["classes"][each["label"].get<std::string>()];
    const auto& own = each["coco_average_precision"];
    CHECK(std::abs((own.is_null() ? -1 : own.get<double>()) - expected) < 1e-12);
  }
}

/// Coarse places and scores make ties, and overlaps that lie just at a threshold.
CocoCase randomCocoCase(int seed) {
  cv::RNG random(seed);
  const double grain = std::array{1.0, 0.1, 2.0, 0.001}[seed % 4];
  const int scoreCount = seed % 3 == 0 ? 5 : 1000;
  const auto steps = [&](double least, double most) {
    return grain * std::round(random.uniform(least, most) / grain);
  };
  const auto anyBox = [&] { return cv::Rect2d(steps(-6, 60), steps(-6, 45), steps(4, 30), steps(4, 24)); };
  const auto anyScore = [&] { return random.uniform(1, scoreCount) / static_cast<double>(scoreCount); };
  const std::array categories{7, 2, 31, 40};  // the last has no objects
  const int classCount = seed % 5 == 0 ? 1 : 3;
  CocoCase made;
  for (const int id : {7, 2, 31, 40, 50})
    made.categories.push_back({{"id", id}, {"name", fmt::format("kind{}", id)}});
  for (int picture = 0; picture < 12; ++picture) {
    const int number = (picture * 37 + seed) % 101 + 20;
    const auto id = seed % 7 == 0 ? nlohmann::json(fmt::format("p{}", number)) : nlohmann::json(number);
    made.images.push_back({{"id", id}, {"file_name", fmt::format("{}.png", picture)}});
    for (int i = random.uniform(0, 9); i > 0; --i) {
      const cv::Rect2d box = anyBox();
      const int category = categories[random.uniform(0, classCount)];
      made.addObject(id, category, box, random.uniform(0, 8) == 0);
      // A twin makes detections that overlap two objects alike.
      if (random.uniform(0, 5) == 0)
        made.addObject(id, category, box + cv::Point2d(2 * random.uniform(0, 3), 0));
      for (int tries = random.uniform(0, 4); tries > 0; --tries) {
        made.addResult(id, random.uniform(0, 6) == 0 ? categories[random.uniform(0, 4)] : category,
                       box + cv::Point2d(steps(-2, 2), steps(-1.5, 1.5)) + cv::Size2d(steps(-2, 2), 0),
                       anyScore());
      }
    }
    if (seed % 2 == 0) made.addObject(id, 50, {0, 0, 50, 40}, true);  // a class that has only crowds
    for (int i = picture == 3 ? 250 : random.uniform(0, 5); i > 0; --i)
      made.addResult(id, categories[random.uniform(0, std::min(2, classCount))], anyBox(), anyScore());
  }
  return made;
}

}  // namespace

TEST_CASE("COCO's average precision equals that of pycocotools on random results") {
  Validating folder;
  for (int i = 0; i < 12; ++i) folder.picture(fmt::format("{}.png", i));
  std::vector<std::string> names;
  for (int seed = 1; seed <= 40; ++seed)
    randomCocoCase(seed).write(folder, names.emplace_back(std::to_string(seed)));
  const nlohmann::json theirs = askPycocotools(folder, names);
  for (const std::string& name : names) {
    CAPTURE(name);
    checkAsPycocotools(
        folder.models(fmt::format("--truth {0}-truth.json --results {0}-results.json", name))[0],
        theirs[name]);
  }
}

TEST_CASE("COCO's average precision of a cascade on the faces test set equals that of pycocotools") {
  const Validating folder;
  const std::filesystem::path list = dataFolder() / "faces/test.dat";
  const std::filesystem::path model = shippedCascade("lbpcascade_frontalface");
  const Detector detector(Model::load(model), {.device = "cpu"});
  CocoCase faces;
  faces.categories.push_back({{"id", 1}, {"name", "face"}});
  for (int id = 0; const ImageEntry& entry : readDataset({{list}}, Purpose::truth).entries) {
    faces.images.push_back({{"id", ++id}, {"file_name", entry.file.string()}});
    for (const Annotation& object : entry.objects) faces.addObject(id, 1, object.box);
    Findings findings;
    for (const Detection& found :
         detector.detect(decodeEntry(entry, findings, Channels::asStored), {.minNeighbors = 1}))
      faces.addResult(id, 1, found.box, found.score);
  }
  faces.write(folder, "faces");
  const nlohmann::json theirs = askPycocotools(folder, {"faces"})["faces"];
  checkAsPycocotools(folder.models("--truth faces-truth.json --results faces-results.json")[0], theirs);
  checkAsPycocotools(folder.models(fmt::format("--truth {} --model {}", list.string(), model.string()))[0],
                     theirs);
}

}  // namespace cascade::test
