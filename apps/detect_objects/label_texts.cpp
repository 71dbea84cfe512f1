#include "apps/detect_objects/label_texts.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

namespace cascade {

std::string cocoText(std::span<const LabelledPicture> pictures, const ClassList& classes) {
  using nlohmann::ordered_json;
  // A line for each item, and no tree of them all in memory.
  std::string categories, images, annotations;
  const auto add = [](std::string& list, const ordered_json& item) {
    list += (list.empty() ? "\n" : ",\n") + item.dump();
  };
  for (size_t i = 0; i < classes.size(); ++i)
    add(categories, {{"id", i + 1}, {"name", classes[i]}, {"supercategory", ""}});
  for (size_t image = 0, annotation = 0; const LabelledPicture& picture : pictures) {
    add(images, {{"id", ++image},
                 {"file_name", picture.name.string()},
                 {"width", picture.size.width},
                 {"height", picture.size.height}});
    for (const auto& [box, score, label] : picture.objects) {
      add(annotations, {{"id", ++annotation},
                        {"image_id", image},
                        {"category_id", label + 1},
                        {"bbox", {box.x, box.y, box.width, box.height}},
                        {"area", box.area()},
                        {"segmentation", ordered_json::array()},
                        {"iscrowd", 0},
                        {"score", score}});
    }
  }
  return fmt::format(R"({{"info": {{"description": "Written by detect-objects"}}, "licenses": [],
"categories": [{}],
"images": [{}],
"annotations": [{}]}}
)",
                     categories, images, annotations);
}

std::string vocText(const LabelledPicture& picture, const ClassList& classes) {
  const auto add = [](pugi::xml_node parent, const char* name, const auto& value) {
    parent.append_child(name).text() = fmt::to_string(value).c_str();
  };
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("annotation");
  add(root, "folder", picture.folder);
  add(root, "filename", picture.name.filename().string());
  const pugi::xml_node size = root.append_child("size");
  add(size, "width", picture.size.width);
  add(size, "height", picture.size.height);
  add(size, "depth", picture.channels);
  add(root, "segmented", 0);
  for (const auto& [box, score, label] : picture.objects) {
    pugi::xml_node object = root.append_child("object");
    add(object, "name", classes[label]);
    add(object, "pose", "Unspecified");
    add(object, "truncated", 0);
    add(object, "difficult", 0);
    const pugi::xml_node corners = object.append_child("bndbox");
    add(corners, "xmin", box.x);
    add(corners, "ymin", box.y);
    add(corners, "xmax", box.br().x);
    add(corners, "ymax", box.br().y);
    add(object, "score", fmt::format("{:.6f}", score));
  }
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

std::string yoloText(const LabelledPicture& picture) {
  const cv::Size2d size = picture.size;
  std::string lines;
  for (const LabelledPicture::Object& object : picture.objects) {
    const cv::Rect2d box = object.box;
    lines +=
        fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", object.label, (box.x + box.width / 2) / size.width,
                    (box.y + box.height / 2) / size.height, box.width / size.width, box.height / size.height);
  }
  return lines;
}

std::string classesText(const ClassList& classes) { return fmt::format("{}\n", fmt::join(classes, "\n")); }

std::string dataYamlText(const ClassList& classes, std::string_view folder) {
  std::string text = fmt::format(
      "# Before you train, point val at pictures of its own.\ntrain: {0}\nval: {0}\nnc: {1}\nnames:\n",
      folder, classes.size());
  // A string of JSON is one of YAML too, and in quotes "no" and "1" stay text.
  for (const std::string& name : classes) text += fmt::format("  - {}\n", nlohmann::json(name).dump());
  return text;
}

std::string labelMapText(const ClassList& classes) {
  std::string text = "# label:color_rgb:parts:actions\n";
  for (const std::string& name : classes) {
    if (name.starts_with('#') || name.find(':') != std::string::npos) return "";
    text += name + ":::\n";
  }
  return text;
}

}  // namespace cascade
