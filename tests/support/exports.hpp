#pragma once

// Annotations of a cat at 8 6 40 30 in a picture of 80×60, and folders of them.

#include <map>

#include "samples/io/image_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace cascade::test {

inline std::string vocFile(const std::string& image, const std::string& objects,
                           const std::string& size = "80</width><height>60") {
  return fmt::format(
      "\xEF\xBB\xBF<annotation>\r\n<filename>{}</filename><size><width>{}</height></size>\r\n{}</annotation>",
      image, size, objects);
}

inline std::string vocObject(const std::string& label, const std::string& extra = "") {
  return fmt::format(
      "<object><name>{}</name>{}<bndbox><xmin>8.0</xmin><ymin>6</ymin><xmax>48.2</xmax><ymax>36</ymax></"
      "bndbox></object>",
      label, extra);
}

inline std::string cocoFile(const std::string& image, const std::string& objects) {
  return fmt::format(R"({{"images": [{{"id": 7, "file_name": "{}", "width": 80, "height": 60}}],
      "categories": [{{"id": 0, "name": "animals"}}, {{"id": 1, "name": "cat"}}], "annotations": [{}]}})",
                     image, objects);
}

inline const std::string cocoCat = R"({"image_id": 7, "category_id": 1, "bbox": [8, 6, 40.2, 30]})";
inline const std::string yoloCat = "0 0.35 0.35 0.5 0.5\r\n";

/// A scratch folder with those files. Each name of an image becomes a picture.
struct Export : Inputs {
  explicit Export(const std::map<std::string, std::string>& files) {
    for (const auto& [name, bytes] : files) {
      kindOf(name) == FileKind::image&& bytes.empty() ? void(picture(name)) : text(name, bytes);
    }
  }

  std::string truth(const std::string& name) const {
    return listing(readDataset({{*this / name}}, Purpose::truth));
  }
  std::string error(const std::string& name = ".") const {
    return errorOf([&] { crops(name); });
  }
};

}  // namespace cascade::test
