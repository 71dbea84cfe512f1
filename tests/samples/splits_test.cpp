#include "tests/support/exports.hpp"

namespace cascade::test {
namespace {

/// Labelled pictures a, b and c in those folders, with the other files.
Export yoloSet(const std::array<std::string, 3>& folders, std::map<std::string, std::string> files) {
  for (char stem = 'a'; const std::string& folder : folders) {
    files[fmt::format("set/images/{}{}.png", folder, stem)] = "";
    files[fmt::format("set/labels/{}{}.txt", folder, stem++)] = yoloCat;
  }
  return Export(files);
}

/// Such as "ac".
std::string stemsIn(const std::string& listing) {
  std::string stems;
  for (size_t at = listing.find(".png"); at != std::string::npos; at = listing.find(".png", at + 1))
    stems += listing[at - 1];
  return stems;
}

std::string splitsOf(const Export& inputs, const std::string& name) {
  return stemsIn(inputs.boxes(name)) + "|" + stemsIn(inputs.truth(name));
}

}  // namespace

TEST_CASE("A data.yaml's folders and lists decide the splits, and what belongs to the set") {
  for (const char* paths : {"train: images/day\nval: images/night",
                            "path: /content/set\ntrain: [images/day]\nval: images/night/\ntest: images/none",
                            "train: ../images/day\r\nval: ../images/night\r\ntest:",
                            "train: C:\\set\\images\\day\nvalid: 'C:\\set\\images\\night'",
                            "path: ../datasets/set\ntrain: one.txt\nval: lists/two.txt"}) {
    CAPTURE(paths);
    const Export inputs =
        yoloSet({"day/", "night/", "spare/"}, {{"set/data.yaml", paths + std::string("\nnames: [cat]")},
                                               {"set/one.txt", "./images/day/a.png"},
                                               {"set/lists/two.txt", "/content/set/images/night/b.png"}});
    for (const char* name : {"set", "set/data.yaml", "set/images", "set/labels"})
      CHECK(splitsOf(inputs, name) == "a|b");
    CHECK(splitsOf(inputs, "set/images/night") == "b|b");
    CHECK(splitsOf(inputs, "set/images/spare") == "c|c");
  }
  const Export against =
      yoloSet({"val/", "train/", "test/"},
              {{"set/data.yaml", "train: [images/val, images/test]\nval: images/train\nnames: [cat]"}});
  CHECK(splitsOf(against, "set") == "ca|b");
  CHECK(splitsOf(yoloSet({"", "", ""}, {{"set/data.yaml", "train: images\nval: images\nnc: 1"}}), "set") ==
        "abc|abc");
  const Export elsewhere =
      yoloSet({"x/", "y/", "z/"},
              {{"config/cats.yaml", "path: ../set\ntrain: images/x\nval: images/y\nnames: [cat]"}});
  CHECK(splitsOf(elsewhere, "config/cats.yaml") == "a|b");
}

TEST_CASE("A split that an index names and that is not there is an error for those who need it") {
  const Export inputs = yoloSet(
      {"", "", ""},
      {{"set/data.yaml", "names: [cat]\ntrain: one.txt\nval: two.txt"}, {"set/two.txt", "images/b.png"}});
  CHECK_CONTAINS(inputs.error("set"), "data.yaml, line 2: there is no one.txt");
  CHECK(stemsIn(inputs.truth("set")) == "b");
  inputs.text("set/data.yaml", "names: [cat]\ntrain: two.txt\nval: val/images");
  CHECK(stemsIn(inputs.boxes("set")) == "b");
  CHECK_CONTAINS(errorOf([&] { inputs.truth("set"); }), "line 3: there is no val/images");
}

TEST_CASE("Darknet's obj.data names the splits and the classes") {
  const Export inputs = yoloSet(
      {"", "", ""},
      {{"set/cats.data", "classes = 1\ntrain = data/one.txt\nvalid=data/two.txt\nnames = data/pets.names"},
       {"set/one.txt", "data/images/a.png"},
       {"set/two.txt", "data\\images\\c.png"},
       {"set/pets.names", "cat"},
       {"set/coco.names", "person"}});
  for (const char* name : {"set", "set/cats.data"}) {
    CHECK(splitsOf(inputs, name) == "a|c");
    CHECK(inputs.crops(name, {{"cat"}}).windows.size() == 1);
  }
  CHECK_CONTAINS(summaryOf(inputs.read("set").findings), "leave out, not used: 1");
}

TEST_CASE("Pascal VOC's ImageSets hold, whichever lists there are") {
  for (const auto& [lists, expected] :
       std::vector<std::pair<std::map<std::string, std::string>, std::string>>{
           {{{"Main/train", "a"}, {"Main/val", "b"}, {"Main/trainval", "a\nb"}, {"Main/test", "c"}}, "a|bc"},
           {{{"Main/trainval", "a\r\nb\r\n"}, {"Main/test", "c"}}, "ab|c"},
           {{{"Main/test", "c"}}, "ab|c"},
           {{{"Main/train", "b"}, {"Main/val", "a"}, {"Segmentation/train", "a"}, {"Main/cat_train", "c 1"}},
            "b|a"},
           {{{"Main/train_train", "a.png  1\nb.png -1"}, {"Main/train_val", "c.png 1"}}, "ab|c"},
           {{{"Main/default", "a\nb\nc"}}, "abc|abc"},
           {{{"train", "c"}, {"val", "a"}}, "c|a"}}) {
    std::map<std::string, std::string> files;
    for (const std::string stem : {"a", "b", "c"}) {
      files["voc/JPEGImages/" + stem + ".png"] = "";
      files["voc/Annotations/" + stem + ".xml"] = vocFile(stem + ".png", vocObject("cat"));
    }
    for (const auto& [name, text] : lists) files["voc/ImageSets/" + name + ".txt"] = text;
    const Export inputs(files);
    CAPTURE(expected);
    for (const char* name : {"voc", "voc/JPEGImages", "voc/Annotations", "."})
      CHECK(splitsOf(inputs, name) == expected);
    if (lists.contains("Main/test")) CHECK(splitsOf(inputs, "voc/ImageSets/Main/test.txt") == "c|c");
  }
}

TEST_CASE("The names of annotation files and folders give the splits where no index does") {
  const Export lists(
      {{"a.png", ""}, {"b.png", ""}, {"train.dat", "a.png 1 1 1 9 9"}, {"test.dat", "b.png 1 1 1 9 9"}});
  CHECK(splitsOf(lists, ".") == "a|b");
  const std::string head = "filename,class,xmin,ymin,xmax,ymax\n";
  const Export tables({{"images/a.png", ""},
                       {"images/b.png", ""},
                       {"images/a.xml", vocFile("a.png", vocObject("cat"))},
                       {"images/b.xml", vocFile("b.png", vocObject("cat"))},
                       {"train_labels.csv", head + "b.png,cat,8,6,48,36"},
                       {"test_labels.csv", head + "a.png,cat,8,6,48,36"}});
  CHECK(splitsOf(tables, ".") == "b|a");
  CHECK(splitsOf(yoloSet({"train/", "more/", "valid/"}, {}), "set") == "ba|c");
  CHECK(splitsOf(yoloSet({"", "", "test/"}, {}), "set") == "ab|c");
  for (const auto& folders :
       std::vector<std::array<std::string, 3>>{{"train/bus/", "train/test_drive/", "test/train/"},
                                               {"training/train/", "training/train/", "training/val/"},
                                               {"trainval/", "trainval/", "TestSet/"},
                                               {"VOCtrainval/", "VOCtrainval/", "eval/"}}) {
    CAPTURE(folders);
    CHECK(splitsOf(yoloSet(folders, {}), "set") == "ab|c");
  }
  for (const auto& [ending, first, second] :
       {std::tuple("txt", "./images/a.png ./labels/a.txt", "./images/c.png ./labels/c.txt"),
        {"csv", "a.png,a.txt", "c.png,c.txt"}})
    CHECK(splitsOf(yoloSet({"", "", ""}, {{fmt::format("set/train.{}", ending), first},
                                          {fmt::format("set/test.{}", ending), second}}),
                   "set") == "a|c");
  CHECK(splitsOf(yoloSet({"street/", "street/", "test_drive/"}, {}), "set") == "abc|abc");
}

}  // namespace cascade::test
