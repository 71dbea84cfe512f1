#include "tests/support/exports.hpp"

namespace cascade::test {

TEST_CASE("Each tool's export is found from its top folder, and trains on its train split") {
  const auto check = [](const std::string& image, const std::map<std::string, std::string>& files,
                        const std::string& heldOut = "") {
    Inputs inputs;
    inputs.picture("top/" + image);
    if (!heldOut.empty()) inputs.picture("top/" + heldOut);
    for (const auto& [name, text] : files) inputs.text("top/" + name, text);
    CAPTURE(files.begin()->first);
    CHECK(inputs.boxes("top", {{"Cat"}}) == fmt::format("top/{}: 8 6 40 30", image));
    CHECK(inputs.crops("top").windows.size() == 1);
    CHECK(inputs.crops("top").findings.empty());
  };
  check("images/train/a.png",
        {{"data.yaml", "names:\n  0: cat\n"}, {"labels/train/a.txt", yoloCat}, {"labels/val/b.txt", yoloCat}},
        "images/val/b.png");
  check("train/images/a.JPG",
        {{"data.yaml", "names: ['cat']"},
         {"train/labels/a.txt", yoloCat},
         {"README.txt", "Hi"},
         {"test/labels/a.txt", yoloCat}},
        "test/images/a.png");
  check("obj_train_data/a.png", {{"obj.names", "cat\n"},
                                 {"obj_train_data/a.txt", yoloCat},
                                 {"train.txt", "data/obj_train_data/a.png"}});
  check("a.png", {{"classes.txt",
                   "\xEF\xBB\xBF"
                   "cat\r\n"},
                  {"a.txt", "\xEF\xBB\xBF" + yoloCat}});
  check("train/a.png",
        {{"train/_annotations.coco.json", "\xEF\xBB\xBF" + cocoFile("a.png", cocoCat)},
         {"valid/_annotations.coco.json", cocoFile("a.png", cocoCat)}},
        "valid/a.png");
  check("train2017/a.png",
        {{"annotations/instances_train2017.json", cocoFile("a.png", cocoCat)},
         {"annotations/instances_val2017.json", cocoFile("b.png", cocoCat)}},
        "val2017/b.png");
  check("JPEGImages/a.png",
        {{"Annotations/a.xml", vocFile("a.png", vocObject("cat"))},
         {"Annotations/b.xml", vocFile("b.png", vocObject("cat"))},
         {"ImageSets/Main/train.txt", "a\n"},
         {"ImageSets/Main/val.txt", "b\n"}},
        "JPEGImages/b.png");
  check("renamed.png", {{"renamed.xml", vocFile("C:\\photos\\old.jpg", vocObject("cat"))}});
  check("images/sub/a.png",
        {{"annotations.xml", R"(<annotations><image name="sub/a.png" width="80" height="60">
      <box label="cat" xtl="8.1" ytl="6" xbr="48" ybr="36"/><tag label="day"/></image></annotations>)"}});
}

TEST_CASE("An annotation file or a part of an export can be named itself") {
  Inputs inputs;
  inputs.picture("coco/images/a.png");
  inputs.text("coco/annotations/x.json", cocoFile("a.png", cocoCat));
  CHECK(inputs.boxes("coco/annotations/x.json") == "coco/images/a.png: 8 6 40 30");
  inputs.picture("yolo/train/images/a.png");
  inputs.text("yolo/train/labels/a.txt", yoloCat);
  inputs.text("yolo/data.yaml", "names: [cat]");
  for (const char* name : {"yolo/data.yaml", "yolo/train", "yolo/train/images", "yolo/train/labels"}) {
    CHECK(inputs.boxes(name, {{"cat"}}) == "yolo/train/images/a.png: 8 6 40 30");
  }
}

TEST_CASE("Naming only the images of an export still finds their boxes") {
  Inputs inputs;
  for (const char* name : {"voc/JPEGImages/a.png", "studio/images/a.png", "dark/obj/a.png", "own/img/a.png",
                           "bare/images/a.png"})
    inputs.picture(name);
  inputs.text("voc/Annotations/a.xml", vocFile("a.png", vocObject("cat")));
  inputs.text("studio/result.json", cocoFile("images\\/a.png", cocoCat));
  inputs.text("dark/obj/a.txt", yoloCat);
  inputs.text("dark/train.txt", "obj/a.png");
  inputs.text("own/labels/a.txt", yoloCat);
  inputs.text("bare/other.json", cocoFile("other.png", cocoCat));
  for (const char* name : {"voc/JPEGImages", "studio/images", "dark/train.txt", "own"})
    CHECK_CONTAINS(inputs.boxes(name), "a.png: 8 6 40 30");
  CHECK(inputs.boxes("bare/images") == "bare/images/a.png");
}

TEST_CASE("CVAT's subsets divide training from validation, and a video without labels is reported") {
  Inputs inputs;
  std::string xml = "<annotations>";
  for (const std::string subset : {"Train", "Test"}) {
    inputs.picture("top/" + subset.substr(0, 2) + ".png");
    xml += fmt::format(
        R"(<image name="{}.png" subset="{}"><box label="cat" xtl="1" ytl="2" xbr="31" ybr="42"/></image>)",
        subset.substr(0, 2), subset);
  }
  inputs.text("top/annotations.xml", xml + "</annotations>");
  inputs.text("top/clip.mp4", "");
  CHECK(inputs.boxes("top") == "top/Tr.png: 1 2 30 40");
  const ImageSet truth = readDataset({{inputs / "top"}}, Purpose::truth);
  REQUIRE(truth.entries.size() == 1);
  CHECK(truth.entries[0].file.filename() == "Te.png");
  CHECK_CONTAINS(summaryOf(truth.findings), "clip.mp4");
}

TEST_CASE("Splits in lists, in a data.yaml's own folder and among crops are honoured") {
  Inputs inputs;
  for (const std::string name : {"sets/A/obj/a", "sets/A/obj/b", "sets/B/obj/c"}) {
    inputs.picture(name + ".png");
    inputs.text(name + ".txt", yoloCat);
  }
  inputs.text("sets/A/train.txt", "data/obj/a.png");
  inputs.text("sets/A/test.txt", "data\\obj\\b.png");
  inputs.text("sets/A/obj.data", "classes=1");
  inputs.text("sets/A.yaml", "path: A\nnames: [cat]");
  CHECK(inputs.boxes("sets/A/obj.data") == "sets/A/obj/a.png: 8 6 40 30");
  CHECK(inputs.boxes("sets/A.yaml", {{"cat"}}) == "sets/A/obj/a.png: 8 6 40 30");
  for (const char* name : {"crops/train/a.png", "crops/valid/b.png"}) inputs.picture(name);
  CHECK(inputs.boxes("crops") == "crops/train/a.png");
}

TEST_CASE("Folders with the same names and other labels are not mixed up") {
  Inputs inputs;
  for (const char* name : {"yolo/1/a.png", "yolo/2/a.png", "voc/day/a.png"}) inputs.picture(name);
  for (const char* name : {"yolo/1/a.txt", "yolo/2/a.txt"}) inputs.text(name, yoloCat);
  inputs.text("yolo/1/classes.txt", "cat\ndog");
  inputs.text("yolo/2/classes.txt", "dog\ncat");
  CHECK(inputs.boxes("yolo", {{"dog"}}) == "yolo/1/a.png:; yolo/2/a.png: 8 6 40 30");
  for (const char* name : {"voc/day/a.xml", "voc/night/a.xml"})
    inputs.text(name, vocFile("a.png", vocObject("cat")));
  CHECK(inputs.boxes("voc") == "?: 8 6 40 30; voc/day/a.png: 8 6 40 30");
}

TEST_CASE("Objects never become background for being listed apart or labelled otherwise") {
  Inputs inputs;
  inputs.picture("a.png");
  inputs.text("info", "a.png 1 0 0 30 60\n./a.png 1 30 0 30 60");
  CHECK(cachedBytes(ImageStore(inputs.read("info"), {{8, 8}})) == 20 * 60);
  inputs.text("a.txt", yoloCat);
  const ImageSet unnamed = readDataset({{inputs.path()}, {{"cat"}}}, Purpose::backgrounds);
  CHECK(cachedBytes(ImageStore(unnamed, {{20, 20}})) == 80 * 24 + 32 * 36);
}

TEST_CASE("Polygons and turned boxes give their bounding boxes") {
  const auto boxesOf = [](const std::string& name, const std::string& text) {
    Inputs inputs;
    inputs.picture("a.png");
    inputs.text(name, text);
    return inputs.boxes(".");
  };
  const std::string expected = "a.png: 8 6 40 30";
  CHECK(boxesOf("a.txt", "0 0.1 0.3 0.3 0.1 0.6 0.4 0.2 0.6") == expected);
  CHECK(boxesOf(
            "a.json",
            cocoFile("a.png",
                     R"({"image_id": "7", "category_id": 1, "segmentation": [[8, 9, 20, 6], [48, 36]]})")) ==
        expected);
  CHECK(boxesOf("a.xml", vocFile("a.png",
                                 "<object><name>x</name><robndbox><cx>28</cx><cy>21</cy><w>30</w><h>40</h>"
                                 "<angle>1.5708</angle></robndbox></object>")) == expected);
  for (const char* shape :
       {R"(polygon points="8,9;20,6;48,36")", R"(box xtl="13" ytl="1" xbr="43" ybr="41" rotation="90")",
        R"(ellipse cx="28" cy="21" rx="15" ry="20" rotation="270")"}) {
    CHECK(boxesOf("x.xml",
                  fmt::format(R"(<annotations><image name="a.png"><{} label="x"/></image></annotations>)",
                              shape)) == expected);
  }
}

TEST_CASE("Difficult and crowd objects are neither positives nor background") {
  for (const auto& [name, text] :
       {std::pair("a.xml", vocFile("a.png", vocObject("cat", "<difficult>1</difficult>"))),
        {"a.json",
         cocoFile("a.png", R"({"image_id": 7, "category_id": 1, "iscrowd": 1, "bbox": [8, 6, 40, 30]})")}}) {
    Inputs inputs;
    inputs.picture("a.png");
    inputs.text(name, text);
    CHECK(inputs.crops(".").windows.size() == 0);
    CHECK(cachedBytes(ImageStore(inputs.read("."), {{20, 20}})) == 80 * 24 + 32 * 36);
  }
}

TEST_CASE("An empty label file means no objects, and a missing one leaves the image out") {
  Inputs inputs;
  for (const char* name : {"a.png", "empty.png", "unlabelled.png"}) inputs.picture(name);
  inputs.text("a.txt", yoloCat);
  inputs.text("empty.txt", "");
  CHECK(inputs.boxes(".") == "a.png: 8 6 40 30; empty.png:");
  CHECK_CONTAINS(summaryOf(inputs.read(".").findings),
                 "images without labels, used neither as positives nor as negatives: 1");
}

TEST_CASE("Several labels need --class") {
  Inputs inputs;
  inputs.picture("a.png");
  inputs.text("a.xml", vocFile("a.png", vocObject("cat") + vocObject("dog") + vocObject("cat")));
  CHECK_CONTAINS(errorOf([&] { inputs.read("."); }), "several labels: cat (2), dog (1). Choose with --class");
  CHECK_CONTAINS(errorOf([&] { inputs.read(".", {{"cow"}}); }),
                 "--class cow is not among the labels: cat (2), dog (1)");
  CHECK(inputs.crops(".", {{"dog"}}).windows.size() == 1);
  CHECK(inputs.crops(".", {{"dog", "cat"}}).windows.size() == 3);
}

TEST_CASE("Damaged annotations are refused with the file, the place and the cause") {
  for (const auto& [name, text, message] : std::vector<std::array<std::string, 3>>{
           {"a.xml", vocFile("a.png", vocObject("cat"), "60</width><height>80"),
            "the annotation is for 60x80, but"},
           {"a.xml", vocFile("a.png", vocObject("cat"), "60</width><height>80"),
            "a.png is 80x60. Was it resized or turned"},
           {"a.xml", vocFile("a.png", "<object><name>x</name></object>"),
            "a.xml, line 3: the object has no <bndbox>"},
           {"a.xml", vocFile("a.png", vocObject("cat")).substr(0, 150),
            "a.xml, line 3: the file is cut short"},
           {"a.xml", vocFile("a.png", "", "wide</width><height>60"),
            "a.xml, line 2: \"wide\" in width is not a number"},
           {"a.json", cocoFile("a.png", cocoCat).substr(0, 120), "a.json is not valid JSON"},
           {"a.json", cocoFile("a.png", R"({"image_id": 8, "category_id": 1})"),
            "a.json, annotations[0]: no image has this image_id"},
           {"a.json", cocoFile("a.png", R"({"image_id": 7, "category_id": 1, "bbox": "big"})"),
            "annotations[0]: type must be number"},
           {"a.json", R"({"shapes": [{"label": "x", "points": [[1, 2]]}]})",
            "a.json, shapes[0]: a polygon cannot have 2"},
           {"a.txt", "\n0 0.5 0.5 0.2", "a.txt, line 2: 4 numbers are too few"},
           {"a.txt", "0 40 30 20 20", "not pixels"},
           {"a.txt", "cat 0.5 0.5 0.2 0.2", "\"cat\" is not a number"},
           {"a.txt", "0 0,5 0,5 0,2 0,2", "not pixels"},
           {"a.txt", "-1 0.5 0.5 0.2 0.2", "there is no class -1"}}) {
    Inputs inputs;
    inputs.picture("a.png");
    inputs.text(name, text);
    CHECK_CONTAINS(errorOf([&] { inputs.crops("."); }), message);
  }
}

}  // namespace cascade::test
