#include <numbers>

#include "samples/formats/formats.hpp"
#include "samples/io/files.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

cv::Rect2d vocBox(const XmlElement& object) {
  if (object.has("bndbox")) {
    const XmlElement box = object.child("bndbox");
    const cv::Point2d corner(box.number("xmin"), box.number("ymin"));
    return {corner.x, corner.y, box.number("xmax") - corner.x, box.number("ymax") - corner.y};
  }
  if (object.has("robndbox")) {
    const XmlElement box = object.child("robndbox");
    const cv::Size2d size(box.number("w"), box.number("h"));
    return boundsOfTurned(
        {box.number("cx") - size.width / 2, box.number("cy") - size.height / 2, size.width, size.height},
        box.number("angle") / std::numbers::pi * 180);
  }
  if (!object.has("polygon")) object.reject("the object has no <bndbox>");
  std::vector<double> coordinates;
  for (const XmlElement& item : object.child("polygon").children()) {
    if (item.name() == "pt") coordinates.insert(coordinates.end(), {item.number("x"), item.number("y")});
    if (item.name().starts_with('x') || item.name().starts_with('y')) coordinates.push_back(item.number());
  }
  return boundsOf(coordinates);
}

/// CVAT keeps a turned box's angle among the object's attributes.
double vocRotation(const XmlElement& object) {
  for (const XmlElement& attributes : object.children("attributes")) {
    for (const XmlElement& attribute : attributes.children("attribute")) {
      if (attribute.text("name") == "rotation") return attribute.number("value");
    }
  }
  return 0;
}

}  // namespace

void readVoc(const std::filesystem::path& file, const XmlElement& root, const FileTree& tree, Dataset& set) {
  // Images are often renamed together with their XML files, and <filename> is left as it was.
  const std::string stated = root.has("filename") ? root.text("filename") : "";
  const bool renamed = std::filesystem::path(stated).stem() != file.stem();
  ImageEntry entry{fmt::format("the image of {}", file.string()),
                   tree.findImage(renamed ? file.stem().string() : stated, file), true};
  if (entry.file.empty()) entry.file = tree.findImage(stated, file);
  // An image of that name in another folder, with an annotation of its own, is another image.
  const std::filesystem::path its = std::filesystem::path(entry.file).replace_extension(".xml");
  if (isFile(its) && !std::filesystem::equivalent(its, file)) entry.file.clear();
  for (const XmlElement& size : root.children("size")) {
    if (size.has("width") && !size.text("width").empty())
      entry.statedSize = {size.integer("width"), size.integer("height")};
  }
  for (const XmlElement& object : root.children("object")) {
    const std::string difficult = object.has("difficult") ? lowerCase(object.text("difficult")) : "";
    entry.objects.push_back({boundsOfTurned(vocBox(object), vocRotation(object)), object.origin(),
                             object.text("name"), false, difficult == "1" || difficult == "true"});
  }
  set.entries.push_back(std::move(entry));
}

}  // namespace cascade
