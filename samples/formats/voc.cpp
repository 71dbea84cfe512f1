#include <numbers>

#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/formats/result_listing.hpp"

namespace cascade {
namespace {

cv::Rect2d vocBox(const XmlElement& object) {
  if (object.has("bndbox")) {
    const XmlElement box = object.child("bndbox");
    return boxBetween(box.number("xmin"), box.number("ymin"), box.number("xmax"), box.number("ymax"));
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

Size vocSize(const XmlElement& root) {
  Size stated;
  for (const XmlElement& size : root.children("size")) {
    if (size.has("width") && !size.text("width").empty())
      stated = {size.integer("width"), size.integer("height")};
  }
  return stated;
}

}  // namespace

bool isVoc(Document& document, const FileTree& /*tree*/) { return document.isXmlWithRoot("annotation"); }

void readVoc(Document& document, Reading& reading) {
  const XmlElement root = document.xml();
  const auto stated = [&](const char* name) { return root.has(name) ? root.text(name) : ""; };
  Description& picture = reading.addSidecar(document, stated("filename"));
  picture.folderHint =
      fmt::format("{}/{}", stated("folder"),
                  std::filesystem::path(portablePath(stated("path"))).parent_path().filename().string());
  ImageEntry& entry = picture.entry;
  entry.statedSize = vocSize(root);
  for (const XmlElement& object : root.children("object")) {
    const std::string difficult = object.has("difficult") ? lowerCase(object.text("difficult")) : "";
    entry.objects.push_back({boundsOfTurned(vocBox(object), vocRotation(object)), object.origin(),
                             object.text("name"), false, isAmong(difficult, "1 true")});
  }
}

void listVocResults(Document& document, NamedPicture& picture, ResultListing& listing) {
  const XmlElement root = document.xml();
  if (root.name() != "annotation") root.reject("this is no Pascal VOC file");
  picture.statedSize = vocSize(root);
  for (const XmlElement& object : root.children("object")) {
    const char* score = object.has("confidence") ? "confidence" : "score";
    if (!object.has(score)) object.reject("the object has no <score>, so it cannot be ranked");
    listing.add(picture, {vocBox(object), false, object.number(score)}, object.text("name"), object.origin());
  }
}

}  // namespace cascade
