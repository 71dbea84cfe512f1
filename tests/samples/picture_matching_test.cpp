#include "tests/support/exports.hpp"

namespace cascade::test {
namespace {

/// Each picture's box starts as far to the right as its place in the list.
std::string cocoOf(const std::vector<std::string>& names) {
  std::vector<std::string> images;
  std::vector<std::string> objects;
  for (size_t i = 0; i < names.size(); ++i) {
    images.push_back(fmt::format(R"({{"id": {}, "file_name": "{}"}})", i, names[i]));
    objects.push_back(fmt::format(R"({{"image_id": {0}, "category_id": 1, "bbox": [{0}, 0, 9, 9]}})", i));
  }
  return fmt::format(R"({{"images": [{}], "categories": [{{"id": 1, "name": "cat"}}], "annotations": [{}]}})",
                     fmt::join(images, ","), fmt::join(objects, ","));
}

constexpr const char* isAnother = "seems to be another of that name";

}  // namespace

TEST_CASE("The originals of a set that was split by copying are not trained on") {
  Export inputs({{"set/classes.txt", "cat"}, {"set/README.txt", "Split by a script"}});
  for (const std::string folder : {"set/", "crops/"}) {
    // The two pictures called c have only their name in common.
    for (const char* name : {"a.png", "b.png", "c.png", "test/c.png"}) inputs.picture(folder + name);
    inputs.text(folder + "train/a.png", readFile(inputs / (folder + "a.png")));
    inputs.text(folder + "test/b.png", readFile(inputs / (folder + "b.png")));
  }
  for (const char* name : {"a", "b", "c", "train/a", "test/b", "test/c"})
    inputs.text(fmt::format("set/{}.txt", name), yoloCat);
  CHECK(inputs.boxes("crops") == "crops/c.png; crops/train/a.png");
  CHECK(inputs.boxes("set") == "set/c.png: 8 6 40 30; set/train/a.png: 8 6 40 30");
  CHECK(inputs.truth("set") == "set/test/b.png: 8 6 40 30; set/test/c.png: 8 6 40 30");
}

TEST_CASE("Of pictures with one name, a COCO file gets those of its own split") {
  const Export inputs({{"train2017/a.png", ""},
                       {"val2017/a.png", ""},
                       {"test2017/a.png", ""},
                       {"annotations/instances_train2017.json", cocoOf({"a.png"})},
                       {"annotations/instances_val2017.json", cocoOf({"b.png", "a.png"})},
                       {"annotations/image_info_test2017.json",
                        R"({"images": [{"id": 1, "file_name": "a.png"}], "categories": []})"}});
  for (const char* name : {".", "annotations", "annotations/instances_train2017.json", "train2017"})
    CHECK(inputs.boxes(name) == "train2017/a.png: 0 0 9 9");
  CHECK(inputs.truth(".") == "?: 0 0 9 9; val2017/a.png: 1 0 9 9");
  CHECK(inputs.boxes("annotations/instances_val2017.json") == "?: 0 0 9 9; val2017/a.png: 1 0 9 9");

  for (const char* folder : {"val2017", "test2017"}) std::filesystem::remove_all(inputs / folder);
  CHECK(inputs.boxes(".") == "train2017/a.png: 0 0 9 9");
  CHECK_CONTAINS(errorOf([&] { inputs.truth("."); }), isAnother);
  CHECK_CONTAINS(inputs.error("annotations/instances_val2017.json"), isAnother);
}

TEST_CASE("Two files may divide one folder that is called train") {
  const Export inputs({{"train/a.png", ""},
                       {"train/b.png", ""},
                       {"train.json", cocoOf({"a.png"})},
                       {"val.json", cocoOf({"b.png"})}});
  CHECK(inputs.boxes(".") == "train/a.png: 0 0 9 9");
  for (const char* name : {".", "val.json"}) CHECK(inputs.truth(name) == "train/b.png: 0 0 9 9");
}

TEST_CASE("A folder of pictures gets its boxes from the folders and files around it") {
  const std::string voc = vocFile("a.png", vocObject("cat"));
  for (const auto& [pictures, name, text] : std::vector<std::array<std::string, 3>>{
           {"images/train/cam1", "labels/train/cam1/a.txt", yoloCat},
           {"images/train", "labels/a.txt", yoloCat},
           {"images/train", "annotations.json", cocoFile("a.png", cocoCat)},
           {"train", "all.json", cocoFile("a.png", cocoCat)},
           {"images/cars", "annotations/pascal_voc/a.xml", voc},
           {"photos", "annotations/a.xml", voc},
           {"train_images", "train_labels/a.txt", yoloCat},
           {"images", "yolo_labels/a.txt", yoloCat},
           {"WIDER_train/images/0--Parade", "WIDER_train_annotations/a.xml", voc}}) {
    CAPTURE(pictures, name);
    const Export inputs({{"set/" + pictures + "/a.png", ""}, {"set/" + name, text}});
    const std::string expected = "set/" + pictures + "/a.png: 8 6 40 30";
    CHECK(inputs.boxes("set") == expected);
    if (pictures.starts_with("WIDER")) continue;
    if (name.find('/') != std::string::npos)
      CHECK(inputs.boxes("set/" + name.substr(0, name.rfind('/'))) == expected);
    std::filesystem::create_directory_symlink(inputs / ("set/" + pictures), inputs / "link");
    for (const std::string& part : {"set/" + pictures, std::string("link")})
      CHECK(inputs.boxes(part) == expected);
  }
  const Export withCrops({{"images/a.png", ""},
                          {"labels/a.txt", yoloCat},
                          {"crops/a.png", ""},
                          {"crops.dat", "crops/a.png 1 0 0 80 60"}});
  CHECK_CONTAINS(
      errorOf([] {
        Export({{"photos/a.png", ""}, {"crops/a.png", ""}, {"labels/a.txt", yoloCat}}).read("photos");
      }),
      "can be");
  CHECK(withCrops.boxes("crops") == "crops/a.png");
  CHECK_CONTAINS(Export({{"img1/1.png", ""}, {"gt/gt.txt", "1,1,8,6,40,30"}}).error("img1"),
                 "gt.txt may hold");
  CHECK(Export({{"JPEGImages/a.png", ""}, {"Annotations/a.xml", voc}, {"some.txt", "data/JPEGImages/a.png"}})
            .boxes("some.txt") == "JPEGImages/a.png: 8 6 40 30");
  const Export apart({{"store/pics/a.png", ""}, {"export/x.json", cocoFile("task1/a.png", cocoCat)}});
  CHECK(apart.boxes("export", {.imageRoot = apart / "store/pics"}) == "store/pics/a.png: 8 6 40 30");
}

TEST_CASE("A folder of crops does not take the labels of another set with the same names") {
  const std::string voc = vocFile("1.jpg", vocObject("cat"));
  for (const std::map<std::string, std::string>& beside : std::vector<std::map<std::string, std::string>>{
           {{"labels/1.txt", yoloCat}, {"labels/2.txt", yoloCat}, {"images/2.png", ""}},
           {{"labels/1.txt", yoloCat}, {"labels/7.txt", yoloCat}, {"labels/8.txt", yoloCat}},
           {{"1.png", ""}, {"1.txt", yoloCat}},
           {{"Annotations/1.xml", voc}},
           {{"annotations/x.json", cocoOf({"1.jpg", "2.jpg"})}},
           {{"ImageSets/Main/train.txt", "1\nfoo"}, {"ImageSets/Main/val.txt", "2"}}}) {
    CAPTURE(beside.begin()->first);
    std::map<std::string, std::string> files = beside;
    files.insert({{"crops/1.png", ""}, {"crops/2.png", ""}});
    const Export inputs(files);
    for (const Purpose purpose : {Purpose::objects, Purpose::backgrounds})
      CHECK(inputs.listing(readDataset({{inputs / "crops"}}, purpose)) == "crops/1.png; crops/2.png");
  }
  const Export inputs({{"raw/1.png", ""}, {"raw/2.png", ""}, {"raw/3.png", ""}});
  OutputFile(inputs / "found.dat", outputs::detections).write("raw/1.png 1 2 2 9 9\n");
  if (wasWrittenAs(inputs / "found.dat", outputs::detections))
    CHECK(inputs.boxes("raw") == "raw/1.png; raw/2.png; raw/3.png");
  inputs.text("found.dat", "raw/2.png 1 8 6 40 30");
  CHECK(inputs.listing(readDataset({{inputs / "raw"}}, Purpose::backgrounds)) ==
        "raw/1.png; raw/3.png; raw/2.png: 8 6 40 30");
  for (const char* name : {"labels/1.txt", "labels/3.txt", "labels/4.txt"}) inputs.text(name, yoloCat);
  CHECK_CONTAINS(inputs.error("raw"), "2 of the 3 annotations in");
}

TEST_CASE("A missing folder's boxes do not land on another folder's pictures") {
  for (const std::vector<std::string>& names :
       std::vector<std::vector<std::string>>{{"cam1/a.png", "cam2/a.png"},
                                             {"cam2/a.png"},
                                             {"night/a.png"},
                                             {"/data/cam2/a.png"},
                                             {"D:/x/cam1/a.png", "D:/x/cam2/a.png"},
                                             {"/x/cam1/b.png", "/x/cam2/a.png"}}) {
    CAPTURE(names);
    const Export inputs({{"images/cam1/a.png", ""}, {"images/cam1/b.png", ""}, {"x.json", cocoOf(names)}});
    CHECK_CONTAINS(inputs.error(), isAnother);
  }
  CHECK_CONTAINS(Export({{"images/a.png", ""}, {"x.json", cocoOf({"cam1/a.png", "cam2/a.png"})}}).error(),
                 isAnother);
  CHECK_CONTAINS(Export({{"a.png", ""}, {"x.json", cocoOf({"a.jpg", "a.png"})}}).error(), isAnother);
  CHECK_CONTAINS(Export({{"cam1/a.png", ""}, {"cam2/a.png", ""}, {"x.json", cocoOf({"a.png"})}}).error(),
                 "can be");
  CHECK_CONTAINS(Export({{"cam1/a.png", ""}, {"cam2.json", cocoOf({"a.png"})}}).error(), isAnother);
  CHECK_CONTAINS(Export({{"a.png", ""}, {"a.jpg", ""}, {"a.txt", yoloCat}}).error(), "can be");
  CHECK(Export({{"images/cam1/a.png", ""}, {"labels/cam1/a.txt", ""}, {"labels/cam2/a.txt", yoloCat}})
            .boxes(".") == "?: 8 6 40 30; images/cam1/a.png:");

  const Export listed({{"flat/a.png", ""}, {"list", "/x/cam1/a.png 0\n/x/cam2/a.png 0"}});
  CHECK_CONTAINS(errorOf([&] { listed.read("list", {.imageRoot = listed / "flat"}); }), "both lead to");
}

TEST_CASE("Pictures are found where exports have moved, renamed or converted them") {
  for (const char* name : {"a.png", "A.JPG", "images/a.png", "photos/a.png",
                           R"(..\\..\\media\\upload\\4\\a.png)", "/home/x/a.png"})
    CHECK(Export({{"images/a.png", ""}, {"x.json", cocoOf({name})}}).boxes(".") == "images/a.png: 0 0 9 9");
  CHECK(Export({{"photos/a.png", ""}, {"marks/a.txt", yoloCat}}).boxes(".") == "photos/a.png: 8 6 40 30");
  CHECK(Export({{"top/cam1/a.png", ""},
                {"top/cam2/a.png", ""},
                {"top/annotations/x.json", cocoOf({"cam2/a.png"})}})
            .boxes("top/annotations/x.json") == "top/cam2/a.png: 0 0 9 9");
  const std::string kitti = "Cat 0 0 0 8 6 48 36 0 0 0 0 0 0 0";
  const Export cars({{"training/image_2/01.png", ""},
                     {"training/image_3/01.png", ""},
                     {"training/label_2/01.txt", kitti},
                     {"training/calib/01.txt", "P0: 1 2 3 4 5 6 7 8 9 10 11 12"},
                     {"testing/image_2/01.png", ""},
                     {"testing/image_2/02.png", ""},
                     {"testing/calib/02.txt", "P0: 1 2 3 4 5 6 7 8 9 10 11 12"}});
  for (const char* name : {".", "training/image_2", "training/label_2"})
    CHECK(cars.boxes(name) == "training/image_2/01.png: 8 6 40 30");
  const std::string inFolder = "<annotation><folder>cam2</folder>" + vocObject("cat") + "</annotation>";
  CHECK(Export({{"cam1/a.png", ""}, {"cam2/a.png", ""}, {"Annotations/a.xml", inFolder}}).boxes(".") ==
        "cam2/a.png: 8 6 40 30");
}

TEST_CASE("CVAT's subsets and tasks keep their own pictures") {
  const auto image = [](const char* subset, int x) {
    return fmt::format(
        R"(<image name="a.png" subset="{}"><box label="cat" xtl="{}" ytl="0" xbr="9" ybr="9"/></image>)",
        subset, x);
  };
  const Export subsets({{"images/Train/a.png", ""},
                        {"images/Validation/a.png", ""},
                        {"images/night/a.png", ""},
                        {"annotations.xml", "<annotations>" + image("Validation", 1) + image("Train", 2) +
                                                image("night", 3) + "</annotations>"}});
  CHECK(subsets.boxes(".") == "images/Train/a.png: 2 0 7 9; images/night/a.png: 3 0 6 9");
  CHECK(subsets.truth(".") == "images/Validation/a.png: 1 0 8 9");
  std::filesystem::remove_all(subsets / "images/night");
  CHECK_CONTAINS(subsets.error(), isAnother);

  const auto track = [](int x) {
    return fmt::format(
        R"(<annotations><track label="cat"><box frame="0" xtl="{}" ytl="0" xbr="9" ybr="9"/></track></annotations>)",
        x);
  };
  CHECK(Export({{"one/images/frame_000000.PNG", ""},
                {"one/annotations.xml", track(1)},
                {"two/images/frame_000000.PNG", ""},
                {"two/annotations.xml", track(2)}})
            .boxes(".") == "one/images/frame_000000.PNG: 1 0 8 9; two/images/frame_000000.PNG: 2 0 7 9");
}

TEST_CASE("Whichever pictures are missing, no box lands on a namesake") {
  cv::RNG random(3);
  for (int round = 0; round < 100; ++round) {
    const bool asYolo = round % 2 == 0;
    std::map<std::string, std::string> files;
    std::vector<std::string> names;
    for (const char* folder : {"cam1", "cam1/night", "cam2", "cam2/night"}) {
      for (const char* stem : {"1", "2", "3"}) {
        if (random.uniform(0, 3) > 0) files[fmt::format("images/{}/{}.png", folder, stem)] = "";
        if (random.uniform(0, 3) == 0) continue;
        const double x = (static_cast<double>(names.size()) + 4.5) / 80;
        if (asYolo)
          files[fmt::format("labels/{}/{}.txt", folder, stem)] = fmt::format("0 {} 0.075 0.1125 0.15", x);
        names.push_back(fmt::format("{}/{}.png", folder, stem));
      }
    }
    if (!asYolo) files["x.json"] = cocoOf(names);
    const Export inputs(files);
    std::string found;
    const std::string error = errorOf([&] { found = inputs.boxes("."); });
    CAPTURE(round, names, found, error);
    CHECK((error.empty() || contains(error, isAnother)));
    size_t right = 0;
    for (size_t i = 0; i < names.size() && error.empty(); ++i) {
      CHECK(contains(found, fmt::format("images/{}: {} 0 9 9", names[i], i)) ==
            files.contains("images/" + names[i]));
      right += files.count("images/" + names[i]);
    }
    CHECK(std::cmp_equal(std::ranges::count(found, ':') - std::ranges::count(found, '?'), right));
  }
}

}  // namespace cascade::test
