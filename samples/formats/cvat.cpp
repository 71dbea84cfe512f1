#include <algorithm>

#include "samples/dataset/video.hpp"
#include "samples/formats/formats.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Nothing for what has no extent: tags, points, lines and skeletons.
std::optional<cv::Rect2d> cvatBox(const XmlElement& shape) {
  const double degrees = shape.has("rotation") ? shape.number("rotation") : 0;
  if (shape.name() == "box") {
    const cv::Point2d corner(shape.number("xtl"), shape.number("ytl"));
    return boundsOfTurned(
        {corner.x, corner.y, shape.number("xbr") - corner.x, shape.number("ybr") - corner.y}, degrees);
  }
  if (shape.name() == "ellipse") {
    const cv::Point2d radii(shape.number("rx"), shape.number("ry"));
    const cv::Rect2d across = boundsOfTurned({0, 0, radii.x, 1e-9}, degrees);
    const cv::Rect2d down = boundsOfTurned({0, 0, 1e-9, radii.y}, degrees);
    const cv::Point2d reach(std::hypot(across.width, down.width), std::hypot(across.height, down.height));
    return cv::Rect2d(shape.number("cx") - reach.x, shape.number("cy") - reach.y, 2 * reach.x, 2 * reach.y);
  }
  if (shape.name() == "polygon") return boundsOf(shape.numbers("points"));
  if (shape.name() == "mask")
    return cv::Rect2d(shape.number("left"), shape.number("top"), shape.number("width"),
                      shape.number("height"));
  return std::nullopt;
}

void readCvatImages(const fs::path& file, std::vector<XmlElement> images, const FileTree& tree, Subset wanted,
                    Dataset& set) {
  const auto subsetOf = [](const XmlElement& image) {
    return subsetNamed(image.has("subset") ? image.text("subset") : "");
  };
  if (std::ranges::count(images, wanted, subsetOf) > 0 && std::erase_if(images, [&](const XmlElement& image) {
                                                            return subsetOf(image) == otherSubset(wanted);
                                                          }) > 0) {
    logSplit(file, wanted);
  }
  for (const XmlElement& image : images) {
    const std::string name = image.text("name");
    ImageEntry entry{fmt::format("{}, {}", image.origin(), shortened(name)), tree.findImage(name, file),
                     true};
    if (image.has("width")) entry.statedSize = {image.integer("width"), image.integer("height")};
    for (const XmlElement& shape : image.children()) {
      if (const auto box = cvatBox(shape))
        entry.objects.push_back({*box, shape.origin(), shape.text("label")});
    }
    set.entries.push_back(std::move(entry));
  }
}

/// The frames that were shown for labelling. Others may hold objects without boxes.
struct LabelledFrames {
  explicit LabelledFrames(const XmlElement& root) {
    for (const XmlElement& meta : root.children("meta")) {
      read(meta);
      for (const XmlElement& task : meta.children()) read(task);
    }
  }

  void read(const XmlElement& element) {
    if (element.has("start_frame")) first = element.integer("start_frame");
    if (element.has("stop_frame")) last = element.integer("stop_frame");
    const std::string filter = element.has("frame_filter") ? element.text("frame_filter") : "";
    if (filter.starts_with("step="))
      step = std::max(1.0, numberIn(filter.substr(filter.find('=') + 1)).value_or(1));
    for (const XmlElement& stated : element.children("original_size"))
      size = {stated.integer("width"), stated.integer("height")};
  }

  bool holds(double frame) const {
    return frame >= first && frame <= last && std::fmod(frame - first, step) == 0;
  }

  double first = 0;
  double last = HUGE_VAL;
  double step = 1;
  Size size;
};

/// Tracks speak of a video's frames, which lie beside them as frame_000000.png and so on, or as the video.
void readCvatTracks(const fs::path& file, const XmlElement& root, const FileTree& tree, int frameStep,
                    Dataset& set) {
  std::map<double, std::vector<Annotation>> objects;
  for (const XmlElement& track : root.children("track")) {
    for (const XmlElement& shape : track.children()) {
      const auto box = cvatBox(shape);
      if (!box || (shape.has("outside") && shape.integer("outside") != 0)) continue;
      objects[shape.integer("frame")].push_back({*box, shape.origin(), track.text("label")});
    }
  }
  const LabelledFrames labelled(root);
  const auto add = [&](ImageEntry frame, double number) {
    if (!labelled.holds(number)) return;
    frame.statedSize = labelled.size;
    frame.annotated = true;
    frame.objects = objects[number];
    set.entries.push_back(std::move(frame));
  };
  constexpr std::string_view prefix = "frame_";
  const size_t before = set.entries.size();
  for (const fs::path& image : tree.images()) {
    const std::string stem = image.stem().string();
    const auto number = stem.starts_with(prefix) ? numberIn(stem.substr(prefix.size())) : std::nullopt;
    if (number && std::fmod(*number, frameStep) == 0) add({image.string(), image}, *number);
  }
  if (set.entries.size() > before) return;
  if (std::ranges::count(tree.files(), FileKind::video, kindOf) != 1) {
    throw Error("{} describes a video. Put that one video beside it, or export it with its images",
                file.string());
  }
  const fs::path video = *std::ranges::find(tree.files(), FileKind::video, kindOf);
  std::vector<ImageEntry> frames = readVideoFrames({video.string(), video}, frameStep, set.findings);
  for (size_t i = 0; i < frames.size(); ++i) add(std::move(frames[i]), static_cast<double>(i * frameStep));
}

}  // namespace

void readCvat(const fs::path& file, const XmlElement& root, const FileTree& tree, int frameStep,
              Subset wanted, Dataset& set) {
  readCvatImages(file, root.children("image"), tree, wanted, set);
  if (root.has("track")) readCvatTracks(file, root, tree, frameStep, set);
}

}  // namespace cascade
