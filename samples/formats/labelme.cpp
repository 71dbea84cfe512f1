#include "samples/formats/format_table.hpp"
#include "samples/formats/json_values.hpp"

namespace cascade {
namespace {

/// Nothing for points and lines, which have no extent.
std::optional<cv::Rect2d> labelMeBox(const nlohmann::json& shape, const std::string& origin) {
  const bool hasType = shape.contains("shape_type") && !shape["shape_type"].is_null();
  const std::string type = hasType ? jsonText(shape["shape_type"]) : "polygon";
  if (isAmong(type, "point points line linestrip")) return std::nullopt;
  const std::vector<double> points = jsonNumbers(shape.at("points"));
  if (points.size() < 4 || points.size() % 2 != 0)
    throw Error("{}: a {} cannot have {} coordinates", origin, shortened(type), points.size());
  if (type != "circle") return boundsOf(points);
  const double radius = std::hypot(points[2] - points[0], points[3] - points[1]);
  return cv::Rect2d(points[0] - radius, points[1] - radius, 2 * radius, 2 * radius);
}

}  // namespace

bool isLabelMe(Document& document, const FileTree& tree) {
  return document.isJson() && document.json().contains("shapes") &&
         (document.json().contains("imagePath") || !tree.imagesOfSidecar(document.path()).empty());
}

void readLabelMe(Document& document, Reading& reading) {
  const nlohmann::json& root = document.json();
  readJsonAt(document.path().string(), [&] {
    ImageEntry& entry = reading.addSidecar(document, root.value("imagePath", "")).entry;
    entry.statedSize = jsonSize(root, "imageWidth", "imageHeight");
    const auto read = [&](const nlohmann::json& shape, const std::string& origin) {
      const std::optional<cv::Rect2d> box = labelMeBox(shape, origin);
      const std::string label = jsonText(shape.at("label"));
      const bool ofNoClass = label == "__ignore__";
      if (box && label != "_background_")
        entry.objects.push_back(
            {*box, origin, ofNoClass ? "" : label, false, ofNoClass || jsonFlag(shape, "difficult")});
    };
    forEachJsonItem(root["shapes"], document.path().string() + ", shapes", read);
  });
}

}  // namespace cascade
