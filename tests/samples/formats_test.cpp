#include "tests/support/exports.hpp"

namespace cascade::test {
namespace {

using namespace std::string_literals;

const std::string labelMeCat =
    R"({"imagePath": "a.png", "imageWidth": 80, "imageHeight": 60, "imageData": null,
    "shapes": [{"label": "cat", "shape_type": "rectangle", "points": [[48, 36], [8, 6]]},
               {"label": "nose", "shape_type": "point", "points": [[20, 20]]}]})";

/// The cat of a.png, in each format that a folder may hold.
const std::vector<std::array<std::string, 3>> catInEachFormat{
    {"info list", "info.txt", "a.png 1 8 6 40 30\n"},
    {"info list", "info.lst", "a.png,1,8,6,40,30"},
    {"info list", "positives", "Cats of 2024\r\n.\\a.png\t1\t8 6 40 30\r\n"},
    {"Keras", "_annotations.txt", "a.png 8,6,48,36,0\n"},
    {"Keras", "boxes.txt", "Pictures\r\na.png\t8,6,48,36,0\r\n"},
    {"CSV", "_annotations.csv",
     "filename,width,height,class,xmin,ymin,xmax,ymax\n\na.png,80,60,cat,8,6,48,36\n"},
    {"CSV", "x.csv",
     "\xEF\xBB\xBFsep=;\r\nClass;XMin;YMin;XMax;YMax;File Name\r\n\"cat\";48,0;6;8;36,2;a.png\r\n;;;;;\r\n"},
    {"CSV", "x.tsv", "image\tlabel\tx1\ty1\tx2\ty2\na.png\tcat\t0.1\t0.1\t0.6\t0.6"},
    {"CSV", "x.csv", "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\ncat,8,6,40,30,a.png"},
    {"CSV", "x.csv", "file,category_id,width,height,xmin,ymin,xmax,ymax\na.png,1,40,30,8,6,48,36"},
    {"CreateML", "_annotations.createml.json",
     R"([{"image": "a.png", "annotations": [{"label": "cat", "coordinates": {"x": 28, "y": 21, "width": 40, "height": 30}}]}])"},
    {"CreateML", "a.json",
     R"([{"imagefilename": "old.png", "annotation": [{"label": "cat", "coordinates": {"x": "28", "y": 21, "width": 40, "height": 30}}]}])"},
    {"dlib XML", "boxes.xml",
     "<dataset><name>x</name><images><image file='a.png'><box top='6' left='8' width='40' height='30'>"
     "<label>cat</label><part name='0' x='9' y='9'/></box></image></images></dataset>"},
    {"LabelMe", "a.json", labelMeCat},
    {"LabelMe", "a.json",
     R"({"imagePath": "..\\x\\a.png", "shapes": [{"label": "cat", "points": [[8, 9], [20, 6], [48, 36]]}]})"},
    {"KITTI", "a.txt", "Cat 0.00 0 -1.57 8.00 6.00 48.00 36.00 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59\n"},
    {"KITTI", "labels/a.txt", "tabby cat 0 0 0 8 6 48 36 0 0 0 0 0 0 0 0.9\n"},
    {"COCO", "x.json",
     R"({"images": [{"id": "7", "file_name": "a.png", "width": "80", "height": "60"}], "categories": [{"id": "1", "name": "cat"}],
         "annotations": [{"image_id": 7, "category_id": 1, "iscrowd": "0", "bbox": ["8", "6", "40.0", "30"]}]})"},
    {"Pascal VOC", "a.xml",
     vocFile("a.png",
             "<object><name>cat</name><bndbox><xmin>48</xmin><ymin>36</ymin><xmax>8</xmax><ymax>6</ymax></"
             "bndbox></object>")},
};

}  // namespace

TEST_CASE("Each format gives its box, in a folder or named itself, for objects and for backgrounds") {
  for (const auto& [format, name, text] : catInEachFormat) {
    CAPTURE(name, text);
    const Export inputs({{"set/a.png", ""}, {"set/" + name, text}});
    CHECK(inputs.boxes("set").ends_with("set/a.png: 8 6 40 30"));
    CHECK_CONTAINS(inputs.read("set").form, fmt::format("({})", format));
    CHECK(inputs.crops("set").windows.size() == 1);
    if (!name.starts_with("labels"))
      CHECK(inputs.listing(inputs.read("set/" + name)).ends_with("set/a.png: 8 6 40 30"));
    const ImageSet backgrounds = readDataset({{inputs / "set"}}, Purpose::backgrounds);
    CHECK(cachedBytes(ImageStore(backgrounds, {{20, 20}})) == 80 * 24 + 32 * 36);
  }
}

TEST_CASE("An info list is used wherever it lies around its pictures") {
  for (const char* list : {"top/info.txt", "top/lists/info.dat"}) {
    const Export inputs({{"top/raw/a.png", ""},
                         {"top/neg/b.png", ""},
                         {"top/bg.txt", "neg/b.png"},
                         {list, "raw/a.png 1 8 6 40 30"}});
    CHECK(inputs.boxes("top") == "top/raw/a.png: 8 6 40 30");
    CHECK_CONTAINS(summaryOf(inputs.read("top").findings), "without labels");
    CHECK(inputs.boxes("top/neg") == "top/neg/b.png");
  }
  const Export inputs({{"raw/a.png", ""}, {"info.txt", "raw/a.png 1 8 6 40 30"}});
  CHECK(inputs.boxes("raw") == "raw/a.png: 8 6 40 30");
  CHECK(inputs.boxes("raw/a.png") == "raw/a.png");
}

TEST_CASE("Regions that a format marks as unsure are neither positives nor background") {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"a.txt", "DontCare -1 -1 -10 8 6 48 36 -1 -1 -1 -1000 -1000 -1000 -10"},
           {"a.json", R"({"shapes": [{"label": "__ignore__", "points": [[8, 6], [48, 36]]}]})"},
           {"x.xml",
            "<dataset><images><image file='a.png'><box top='6' left='8' width='40' height='30' ignore='1'/>"
            "</image></images></dataset>"}}) {
    CHECK(Export({{"a.png", ""}, {name, text}}).boxes(".") == "a.png: x8 6 40 30");
  }
}

TEST_CASE("Any other file that names pictures beside numbers is an error that names it") {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"retina.csv", "img_1.png,8,6,48,36,cat"},
           {"centres.csv", "image,x,y,w,h\nimg_1.png,28,21,40,30"},
           {"kaggle.csv", "image_id,bbox\nimg_1,\"[8.0, 6.0, 40.0, 30.0]\""},
           {"classes.csv", "file,is_cat\nimg_1.png,0"},
           {"wider.txt", "day/img_1.png\n1\n8 6 40 30 0 0 0 0 0 0"},
           {"x.idl", "\"img_1.png\": (8, 6, 48, 36);"},
           {"via.json",
            R"({"1": {"filename": "img_1.png", "regions": [{"shape_attributes": {"x": 8, "y": 6}}]}})"},
           {"x.jsonl", R"({"file_name": "img_1.png", "objects": {"bbox": [[8, 6, 40, 30]]}})"},
           {"x.xml", "<tagset><image><imageName>img_1.png</imageName><rect x='8' y='6'/></image></tagset>"},
           {"x.yaml", "- filename: img_1.png\n  annotations:\n  - {x: 8, y: 6}"},
           {"img_1.png.json", R"({"objects": [{"points": {"exterior": [[8, 6], [48, 36]]}}]})"},
           {"gt_img_1.txt", "8,6,48,6,48,36,8,36,cat"},
           {"img_1.pts", "version: 1\nn_points: 2\n{\n8 6\n48 36\n}"},
           {"gt/gt.txt", "1,1,8,6,40,30,1,1,1"},
           {"numbered.csv", "image_id,bbox\n1,\"[8, 6, 40, 30]\""},
           {"failed.csv", "filename,class,xmin,ymin,xmax,ymax\n"},
           {"info.dat", "\n"},
           {"boxes.xlsx", "PK\3\4\0"s},
           {"info.txt", "\xFF\xFEi\0m\0g\0_\0001\0.\0p\0n\0g\0 \0001\0 \0008\0"s}}) {
    CAPTURE(name);
    const Export inputs({{"img_1.png", ""}, {name, text}});
    CHECK_CONTAINS(inputs.error(), name);
    CHECK_CONTAINS(errorOf([&] { readDataset({{inputs.path()}}, Purpose::backgrounds); }), name);
    CHECK(readDataset({{inputs.path()}}, Purpose::pictures).entries.size() == 1);
    // It does no harm where the picture has its boxes.
    inputs.text("img_1.xml", vocFile("img_1.png", vocObject("cat")));
    CHECK(inputs.boxes(".") == "img_1.png: 8 6 40 30");
  }
}

TEST_CASE("Captions, notes and other programs' files are passed over") {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"a.txt", "a photo of 2 cats, on 1 sofa"},
           {"b.txt", "2 cats"},
           {"b.png.txt", "a cat\nSteps: 20, Seed: 7, Size: 512x512"},
           {"settings.json", R"({"a": 1, "version": [3, 2]})"},
           {"comments.json", "// not JSON at all"},
           {"a.json", R"({"key": "0001", "caption": "x", "size": "small", "width": 80, "height": 60})"},
           {"a.png.json",
            R"({"title": "a.png", "geo": {"latitude": 1.5, "longitude": 2.5, "altitude": 0, "span": 0}})"},
           {"metadata.jsonl", R"({"file_name": "a.png", "text": "2 cats"})"},
           {"calibration.yml", "%YAML:1.0\nM: !!opencv-matrix\n  rows: 1\n  data: [1, 2, 3, 4]"},
           {"broken.xml", "<settings><a"},
           {"poses.txt", "0.5 0.2 0.1 0.3 0.9 0.1"},
           {"list.txt", "a.png\nb.png"},
           {"README.md", "a.png 1 2 3"},
           {"app.ts", "let a = 1"}}) {
    CAPTURE(name);
    const Export inputs({{"a.png", ""}, {"b.png", ""}, {name, text}});
    CHECK(inputs.boxes(".") == "a.png; b.png");
    CHECK(inputs.crops(".").findings.empty());
  }
  CHECK(Export({{"a.png", ""}, {"b.png", ""}, {"a.txt", "a cat"}, {"b.txt", ""}}).boxes(".") ==
        "a.png; b.png");
}

TEST_CASE("A picture that several files describe gets its boxes once") {
  const Export inputs({{"a.png", ""}, {"a.json", labelMeCat}, {"a.txt", yoloCat}, {"notes.json", "{}"}});
  CHECK(inputs.boxes(".") == "a.png: 8 6 40 30");
  CHECK(inputs.boxes(".", {{"cat"}}) == "a.png: 8 6 40 30");
  inputs.text("a.txt", "");
  CHECK(inputs.boxes(".") == "a.png: 8 6 40 30");

  const Export lists({{"a.png", ""}, {"all.dat", "a.png 1 8 6 40 30"}, {"copy.dat", "a.png 1 8 6 40 30"}});
  CHECK(lists.boxes(".") == "a.png: 8 6 40 30");
  lists.text("copy.dat", "a.png 1 20 6 40 30");
  CHECK_CONTAINS(lists.error(), "copy.dat give different boxes for");

  const std::string head = "file,class,xmin,ymin,xmax,ymax\n";
  const Export byClass(
      {{"a.png", ""}, {"cats.csv", head + "a.png,cat,8,6,48,36"}, {"dogs.csv", head + "a.png,dog,1,1,9,9"}});
  CHECK(byClass.boxes(".", {{"cat", "dog"}}) == "a.png: 8 6 40 30 1 1 8 8");
}

TEST_CASE("Faults in the further formats are refused with the file, the place and the cause") {
  const std::string head = "filename,class,xmin,ymin,xmax,ymax\n";
  for (const auto& [name, text, message] : std::vector<std::array<std::string, 3>>{
           {"x.csv", head + "\na.png,cat,8,six,48,36", "x.csv, line 3: \"six\" in column 4 is not a number"},
           {"x.csv", head + "a.png,cat,8,5,6,5,48,36", "x.csv, line 2: the row has 8 cells, and the head 6"},
           {"x.csv", head + "a.png,cat,8,6", "x.csv, line 2: \"\" in column 5"},
           {"_annotations.txt", "a.png 8,6,48,36,0\na.png 8,6,48",
            "_annotations.txt, line 2: a line is a picture's name"},
           {"a.txt", "Cat 0 0 0 8 6 48 36 0 0 0 0 0 0 0\nCat 0 0",
            "a.txt, line 2: a KITTI line is a label and 14"},
           {"x.json", R"([{"image": "a.png", "annotations": [{"label": "cat", "coordinates": {"x": 1}}]}])",
            "x.json[0], annotations[0]: key 'y' not found"},
           {"x.xml", "<dataset><images><image file='a.png'>\n<box top='6'/></image></images></dataset>",
            "x.xml, line 2"},
           {"info.txt", "a.png 1 8 6 40 30\na.png 2 8 6 40 30", "info.txt, line 2: the box count is 2"}}) {
    CHECK_CONTAINS(Export({{"a.png", ""}, {name, text}}).error(), message);
  }
}

}  // namespace cascade::test
