#include "apps/detect_objects/detection_list.hpp"

#include <nlohmann/json.hpp>

#include "apps/common/program.hpp"
#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// After an apostrophe, a spreadsheet takes nothing for a formula.
std::string csvLabel(const std::string& label) {
  if (label.empty()) return label;
  return csvPath(label.find_first_of("=+-@ \t\r\n") == 0 ? "'" + label : label);
}

}  // namespace

fs::path pathFrom(const std::optional<OutputFile>& list, const fs::path& picture) {
  if (!list) return picture.lexically_normal();
  const fs::path folder =
      fs::relative(fs::absolute(picture).parent_path(), fs::absolute(list->path()).parent_path());
  return (folder / picture.filename()).lexically_normal();
}

DetectionList::DetectionList(ListFormat format, bool ofWholeDetector, const ImageSet& set,
                             const fs::path& file, OutputGuard& guard)
    : format_(format), ofWholeDetector_(ofWholeDetector), set_(set) {
  if (!file.empty()) file_.emplace(guard.open(file, outputs::detections)).requireReplaceable();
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
  if (format_ == ListFormat::csv) return ofWholeDetector_ ? csvHeadOfLabelledBoxes : csvHeadOfBoxes;
  return format_ == ListFormat::json ? "[\n" : "";
}

void DetectionList::put(const std::string& text) { file_ ? void(kept_ += text) : printResult(text); }

std::function<void()> DetectionList::take(const Picture& picture, std::span<const Detection> detections) {
  const bool isJson = format_ == ListFormat::json;
  std::string entry = isJson                        ? jsonEntry(picture, detections)
                      : format_ == ListFormat::info ? infoEntry(picture, detections)
                                                    : csvEntry(picture, detections);
  return [this, isJson, entry = std::move(entry)] {
    put((hasEntries_ ? (isJson ? ",\n" : "") : opening()) + entry);
    hasEntries_ = true;
  };
}

void DetectionList::finish() {
  put((hasEntries_ ? "" : opening()) + (format_ == ListFormat::json ? "\n]\n" : ""));
  if (file_ && hasEntries_) file_->write(kept_);
}

std::string DetectionList::csvEntry(const Picture& picture, std::span<const Detection> detections) const {
  const std::string name = csvPath(nameOf(picture, set_));
  std::string rows;
  for (const Detection& found : detections) {
    rows += fmt::format("{},{},{},{},{},", name, found.box.x, found.box.y, found.box.width, found.box.height);
    rows += ofWholeDetector_ ? fmt::format("{:.6f},{}\n", found.score, csvLabel(found.label))
                             : fmt::format("{:.3f}\n", found.score);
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
                    {"score", found.score},
                    {"label", found.label}});
  }
  return entry.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

std::string DetectionList::infoEntry(const Picture& picture, std::span<const Detection> detections) const {
  const fs::path file = pathFrom(file_, set_.entries[picture.entry].file);
  std::string line = fmt::format("{} {}", withSafeStart(file.string(), "#\"' \t"), detections.size());
  for (const Detection& found : detections)
    line += fmt::format(" {} {} {} {}", found.box.x, found.box.y, found.box.width, found.box.height);
  return line + "\n";
}

}  // namespace cascade
