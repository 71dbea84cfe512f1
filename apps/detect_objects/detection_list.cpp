#include "apps/detect_objects/detection_list.hpp"

#include <nlohmann/json.hpp>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

DetectionList::DetectionList(ListFormat format, const ImageSet& set, std::filesystem::path folder)
    : format_(format), set_(set), folder_(std::move(folder)) {
  if (format != ListFormat::info) return;
  for (const ImageEntry& entry : set.entries) {
    if (kindOf(entry.file) == FileKind::video)
      throw UsageError("an info list cannot name the frames of {}; use csv or json", entry.file.string());
    if (entry.file.native().find_first_of("\r\n") != std::string::npos)
      throw UsageError("an info list cannot name {}, which has a line break; use csv or json",
                       entry.file.string());
  }
}

std::string DetectionList::opening() const {
  if (format_ == ListFormat::csv) return csvHeadOfBoxes;
  return format_ == ListFormat::json ? "[\n" : "";
}

std::string DetectionList::separator() const { return format_ == ListFormat::json ? ",\n" : ""; }
std::string DetectionList::closing() const { return format_ == ListFormat::json ? "\n]\n" : ""; }

std::string DetectionList::entry(const Picture& picture, std::span<const Detection> detections) const {
  if (format_ == ListFormat::json) return jsonEntry(picture, detections);
  if (format_ == ListFormat::info) return infoEntry(picture, detections);
  const std::string name = csvPath(nameOf(picture, set_));
  std::string rows;
  for (const Detection& found : detections) {
    rows += fmt::format("{},{},{},{},{},{:.3f}\n", name, found.box.x, found.box.y, found.box.width,
                        found.box.height, found.score);
  }
  return rows;
}

std::string DetectionList::jsonEntry(const Picture& picture, std::span<const Detection> detections) const {
  using nlohmann::ordered_json;
  ordered_json entry{{"image", set_.entries[picture.entry].file.string()}};
  if (picture.frame) entry["frame"] = *picture.frame;
  entry["width"] = picture.grey.cols;
  entry["height"] = picture.grey.rows;
  ordered_json& list = entry["detections"] = ordered_json::array();
  for (const Detection& found : detections) {
    list.push_back({{"x", found.box.x},
                    {"y", found.box.y},
                    {"width", found.box.width},
                    {"height", found.box.height},
                    {"score", found.score}});
  }
  return entry.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

std::string DetectionList::infoEntry(const Picture& picture, std::span<const Detection> detections) const {
  namespace fs = std::filesystem;
  fs::path file = set_.entries[picture.entry].file;
  if (!folder_.empty()) file = fs::relative(fs::absolute(file).parent_path(), folder_) / file.filename();
  std::string line =
      fmt::format("{} {}", withSafeStart(file.lexically_normal().string(), "#\"' \t"), detections.size());
  for (const Detection& found : detections)
    line += fmt::format(" {} {} {} {}", found.box.x, found.box.y, found.box.width, found.box.height);
  return line + "\n";
}

}  // namespace cascade
