#include <pugixml.hpp>

#include "tests/support/validating.hpp"

namespace cascade::test {
namespace {

/// Two pictures of 80×60 with two cats and a dog, as COCO in `coco/`, YOLO in `yolo/` and a table in
/// `table/`. Every form of results has the same boxes: a cat, a cat taken for a dog, an unsure dog, and a
/// false cat.
struct PetResults : Validating {
  static constexpr const char* table =
      "image,x,y,width,height,score,label\n007.png,8,6,16,12,0.9,cat\n007.png,40,30,24,24,0.3,dog\n"
      "b.png,16,12,32,18,0.8,Dog\nb.png,56,42,16,12,0.95,CAT\n";

  PetResults() {
    for (const char* name :
         {"coco/007.png", "coco/b.png", "yolo/007.png", "yolo/b.png", "table/007.png", "table/b.png"})
      picture(name);
    text("coco/all.json",
         R"({"images": [{"id": 11, "file_name": "007.png"}, {"id": 12, "file_name": "b.png"}],
      "categories": [{"id": 5, "name": "cat"}, {"id": 3, "name": "dog"}], "annotations": [
      {"image_id": 11, "category_id": 5, "bbox": [8, 6, 16, 12]}, {"image_id": 11, "category_id": 3, "bbox": [40, 30, 24, 24]},
      {"image_id": 12, "category_id": 5, "bbox": [16, 12, 32, 18]}]})");
    text("yolo/classes.txt", "cat\ndog\n");
    text("yolo/007.txt", "0 0.2 0.2 0.2 0.2\n1 0.65 0.7 0.3 0.4\n");
    text("yolo/b.txt", "0 0.4 0.35 0.4 0.3\n");
    text("table/all.csv",
         "filename,class,xmin,ymin,xmax,ymax\n007.png,cat,8,6,24,18\n007.png,dog,40,30,64,54\nb.png,cat,16,"
         "12,48,30\n");
    text("runs/boxes.csv", table);
    text("runs/labels/007.txt", "0 0.2 0.2 0.2 0.2 0.9\n1 0.65 0.7 0.3 0.4 0.3\n");
    text("runs/labels/b.txt", "1 0.4 0.35 0.4 0.3 0.8\r\n\r\n0\t0.8\t0.8\t0.2\t0.2\t0.95");
  }

  /// Writes COCO results with these ids, and returns the flag for them.
  std::string coco(const std::string& first, const std::string& second, int cat, int dog) const {
    const auto box = [](const std::string& image, int category, const char* place, double score) {
      return fmt::format(R"({{"image_id": {}, "category_id": {}, "bbox": [{}], "score": {}}})", image,
                         category, place, score);
    };
    text("runs/coco.json",
         fmt::format("[{}, {}, {}, {}]", box(first, cat, "8, 6, 16, 12", 0.9),
                     box(first, dog, "40, 30, 24, 24", 0.3), box(second, dog, "16, 12, 32, 18", 0.8),
                     box(second, cat, "56, 42, 16, 12", 0.95)));
    return " --results runs/coco.json";
  }

  void checkFigures(const std::string& flags) const {
    CAPTURE(flags);
    const nlohmann::json figures = models(flags)[0];
    CHECK((figures["kind"] == "results" && figures["hits"] == 1 && figures["false_positives"] == 2));
    CHECK((figures["classes"][0]["average_precision"] == 0.25 &&
           figures["classes"][1]["average_precision"] == 0.5));
    CHECK(figures["average_precision"] == 0.375);
    CHECK(figures["confusions"].dump() == "[[1,1,0],[0,0,1],[1,0,0]]");
    CHECK((figures["misses"]["wrong_label"] == 1 && figures["misses"]["low_score"] == 1));
    // Of COCO's 101 recalls, the cats reach 51.
    CHECK(std::abs(figures["coco_average_precision"].get<double>() - (0.5 * 51 / 101 + 0.5) / 2) < 1e-12);
  }
};

}  // namespace

TEST_CASE("The same boxes score alike in every form of results, on every form of truth") {
  const PetResults pets;
  for (const char* truth : {"coco", "yolo", "table"})
    pets.checkFigures(fmt::format("--truth {} --results runs/boxes.csv", truth));
  pets.checkFigures("--truth coco" + pets.coco("11", "12", 5, 3));
  pets.checkFigures("--truth coco" + pets.coco("7", "\"b\"", 5, 3));
  pets.checkFigures("--truth yolo" + pets.coco("7", "\"b\"", 0, 1));
  pets.checkFigures("--truth yolo" + pets.coco("\"007\"", "\"b.jpg\"", 1, 2));
  pets.checkFigures("--truth yolo --results runs/labels");
  pets.text("names.yaml", "names: {0: cat, 1: dog}\n");
  pets.checkFigures("--truth table --results runs/labels --result-names names.yaml");
  pets.checkFigures("--truth table --result-names names.yaml" + pets.coco("7", "\"b\"", 1, 2));
  pets.text("runs/classes.txt", "cat\ndog\nbird\n");
  pets.checkFigures("--truth coco --results runs/labels");
  pets.text("windows.csv",
            "\xEF\xBB\xBF"
            "File;Class;Confidence;xmin;ymin;xmax;ymax\r\nC:\\data\\007.JPG;cat;0,9;8;6;24;18\r\n"
            "C:\\data\\007.JPG;dog;0,3;40;30;64;54\r\n\r\nC:\\data\\B.png;dog;0,8;16;12;48;30\r\nC:\\data\\B."
            "png;cat;0,95;56;42;72;54\r\n");
  pets.checkFigures("--truth coco --results windows.csv");
}

TEST_CASE("Results whose classes could be read in two ways are refused") {
  const PetResults pets;
  CHECK_CONTAINS(pets.refusal("--truth coco --results runs/labels"), "Name them with --result-names");
  CHECK_CONTAINS(pets.refusal("--truth coco" + pets.coco("11", "12", 0, 1)),
                 "the class 0, which the truth does not name");
  CHECK_CONTAINS(pets.refusal("--truth yolo" + pets.coco("7", "\"b\"", 1, 1)), "from 0 or from 1");
  pets.text("other.txt", "car\nbus\n");
  CHECK_CONTAINS(pets.refusal("--truth coco --results runs/labels --result-names other.txt"),
                 "has the labels car, bus, and none of those to find: cat, dog");

  pets.text("numbers.csv",
            "filename,class,xmin,ymin,xmax,ymax\nyolo/007.png,0,8,6,24,18\nyolo/b.png,2,1,1,9,9\n");
  CHECK(pets.models("--truth numbers.csv --results runs/labels")[0]["hits"] == 1);

  // One label is any detector's word for its object, unless the truth has it as a class.
  pets.text("one.csv", "image,x,y,width,height,score\n007.png,8,6,16,12,5.5\n");
  CHECK_CONTAINS(pets.refusal("--truth coco --results one.csv"), "Choose with --class");
  CHECK(pets.models("--truth coco --results one.csv --class cat")[0]["recall"] == 0.5);
  pets.text("dogs.csv", "image,x,y,width,height,score,label\n007.png,8,6,16,12,0.9,dog\n");
  CHECK_CONTAINS(pets.refusal("--truth coco --results dogs.csv --class cat"), "none of those to find: cat");
  CHECK(pets.models("--truth coco --results dogs.csv")[0]["misses"]["wrong_label"] == 1);
}

TEST_CASE("Results are laid on a picture only where they can mean no other") {
  PetResults pets;
  CHECK_CONTAINS(pets.refusal("--truth coco" + pets.coco("11", "13", 5, 3)), "the image_id 13 is unknown");
  CHECK_CONTAINS(pets.refusal("--truth yolo" + pets.coco("7", "8", 0, 1)), "the image_id 8 is unknown");
  CHECK_CONTAINS(pets.refusal("--truth yolo" + pets.coco("\"x\"", "\"y\"", 0, 1)),
                 "names none of the pictures");
  CHECK_CONTAINS(pets.refusal("--truth yolo table --results runs/boxes.csv"), "007.png can be");
  std::filesystem::copy(pets / "coco", pets / "more");
  CHECK_CONTAINS(pets.refusal("--truth coco more" + pets.coco("11", "12", 5, 3)), "have the image id 11");

  for (const char* name : {"set/train/1.png", "set/test/1.png", "set/test/2.png", "elsewhere/1.png"})
    pets.picture(name);
  pets.text("test.dat", "set/test/1.png 1 8 6 16 12\nset/test/2.png 1 8 6 16 12\n");
  const auto hitsWith = [&](const std::string& first, const std::string& second) {
    pets.text("two.csv",
              fmt::format("image,x,y,width,height,score\n{},8,6,16,12,1\n{},8,6,16,12,1\n", first, second));
    return pets.models("--truth test.dat --results two.csv")[0]["hits"];
  };
  CHECK(hitsWith("/gone/test/1.png", "/gone/test/2.png") == 2);
  CHECK(hitsWith("/gone/train/1.png", "/gone/test/2.png") == 1);
  CHECK(hitsWith("/gone/other/1.png", "/gone/set/2.png") == 1);
  CHECK(hitsWith("elsewhere/1.png", "set/test/2.png") == 1);
  CHECK_CONTAINS(pets.run("--truth test.dat --results two.csv").errors,
                 "1 of the pictures in two.csv are not among");
  pets.text("two.csv", "image,x,y,width,height,score\na/1.png,8,6,16,12,1\nb/1.png,8,6,16,12,1\n");
  CHECK_CONTAINS(pets.refusal("--truth test.dat --results two.csv"), "Keep the results of one");
}

TEST_CASE("Results that cannot be ranked or placed get a message with their line") {
  const PetResults pets;
  const auto refusalOf = [&](const std::string& name, const std::string& text) {
    pets.text("bad/" + name, text);
    return pets.refusal("--truth yolo --results bad/" + name);
  };
  CHECK_CONTAINS(refusalOf("b.txt", "\n0 0.5 0.5 0.1 0.1\n"), "b.txt, line 2: the box has no confidence");
  CHECK_CONTAINS(refusalOf("b.txt", "0 40 30 8 6 0.9\n"), "not pixels");
  CHECK_CONTAINS(refusalOf("b.txt", "0 0.1 0.1 0.5 0.1 0.5 0.5 0.9\n"), "8 numbers are too many");
  CHECK_CONTAINS(refusalOf("b.txt", fmt::to_string(fmt::join(
                                        std::vector<std::string>(6, "0 0.9 0.5 0.5 0.1 0.1"), "\n"))),
                 "unless the confidence comes first");
  CHECK_CONTAINS(refusalOf("a.csv", "image,x,y,width,height,score\nb.png,1,2,3,4,high\n"),
                 "a.csv, line 2: \"high\"");
  CHECK_CONTAINS(
      refusalOf("a.json", R"([{"image_id": "b", "category_id": 0, "bbox": [1, 2, -3, 4], "score": 1}])"),
      "a.json[0]: the box has a width or a height below 0");
  CHECK_CONTAINS(refusalOf("a.json", R"({"boxes": 1})"), "none of the forms of results");
  CHECK_CONTAINS(
      refusalOf("b.xml", "<annotation><size><width>160</width><height>120</height></size></annotation>"),
      "for a picture of 160x120");
  CHECK_CONTAINS(pets.refusal("--truth yolo --results coco/all.json"), "the box has no score");
  CHECK_CONTAINS(pets.refusal("--truth yolo --results table/all.csv"), "no column named score");
  CHECK_CONTAINS(pets.refusal("--truth yolo --results runs/boxes.csv --json runs/boxes.csv"), "is an input");
  CHECK_CONTAINS(pets.refusal("--truth yolo --results runs/boxes.csv --robustness"),
                 "--robustness runs a model");
  CHECK_CONTAINS(pets.refusal("--truth yolo --results runs/boxes.csv --scale-factor 1.2"),
                 "is for running a model");
  pets.text("coco/b.xml",
            "<annotation><object><name>cat</name><score>1</score><bndbox><xmin>1</xmin><ymin>1</ymin>"
            "<xmax>9</xmax><ymax>9</ymax></bndbox></object></annotation>");
  CHECK_CONTAINS(pets.refusal("--truth coco --results coco/b.xml"),
                 "is read both as results and as the truth");
}

TEST_CASE("Results take a least score and the gates, and their labels stay text") {
  const PetResults pets;
  const std::string flags = "--truth coco --results runs/boxes.csv ";
  CHECK(pets.models(flags + "--min-score 0.3")[0]["hits"] == 2);
  CHECK(pets.run(flags + "--min-recall 0.6").exitCode == 3);
  CHECK(pets.run(flags + "--min-recall 0.6 --min-score 0.3").exitCode == 0);
  CHECK_CONTAINS(pets.run(flags).output, "boxes.csv has no box with a score below 0.30");
  pets.text("none.json", "[]");
  const auto both = pets.models(flags + "none.json");
  CHECK((both[1]["misses"]["no_box"] == 3 && both[0]["average_precision"] == 0.375));

  pets.text("odd.csv", std::string(PetResults::table) + "b.png,0,0,9,9,0.7,'=<b>&\n");
  const auto odd = pets.models("--truth coco --results odd.csv --report report.html")[0];
  CHECK((odd["classes"][2]["label"] == "=<b>&" && odd["classes"][2]["average_precision"].is_null()));
  CHECK((odd["false_positives"] == 3 && odd["average_precision"] == 0.375));
  pugi::xml_document page;
  REQUIRE(page.load_file((pets / "report.html").c_str()));
  CHECK((page.select_nodes("//b").empty() && !page.select_nodes("//td[. = '=<b>&']").empty()));
}

}  // namespace cascade::test
