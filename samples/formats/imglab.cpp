// The XML of dlib's imglab.

#include "samples/formats/format_table.hpp"

namespace cascade {

bool isImglab(Document& document, const FileTree& /*tree*/) {
  return document.isXmlWithRoot("dataset") && !document.xml().children("images").empty();
}

void readImglab(Document& document, Reading& reading) {
  for (const XmlElement& image : document.xml().child("images").children("image")) {
    ImageEntry& entry = reading.addNamed(image.text("file"), document, image.origin()).entry;
    if (image.has("width")) entry.statedSize = {image.integer("width"), image.integer("height")};
    for (const XmlElement& box : image.children("box")) {
      const auto isSet = [&](const char* flag) { return box.has(flag) && box.text(flag) != "0"; };
      entry.objects.push_back(
          {{box.number("left"), box.number("top"), box.number("width"), box.number("height")},
           box.origin(),
           box.has("label") ? box.text("label") : "",
           false,
           isSet("ignore") || isSet("difficult")});
    }
  }
}

}  // namespace cascade
