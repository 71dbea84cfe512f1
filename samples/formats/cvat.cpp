#include <algorithm>

#include "samples/dataset/video.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Nothing for what has no extent: tags, points, lines and skeletons.
std::optional<cv::Rect2d> cvatBox(const XmlElement& shape) {
  const double degrees = shape.has("rotation") ? shape.number("rotation") : 0;
  if (shape.name() == "box") {
    return boundsOfTurned(
        boxBetween(shape.number("xtl"), shape.number("ytl"), shape.number("xbr"), shape.number("ybr")),
        degrees);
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

std::vector<Annotation> cvatObjects(const XmlElement& image) {
  std::vector<Annotation> objects;
  for (const XmlElement& shape : image.children()) {
    if (const auto box = cvatBox(shape)) objects.push_back({*box, shape.origin(), shape.text("label")});
  }
  return objects;
}

Size cvatSize(const XmlElement& image) {
  return image.has("width") ? Size{image.integer("width"), image.integer("height")} : Size();
}

/// CVAT names a video's frames frame_000000 and so on.
std::optional<double> frameNumberOf(const fs::path& name) {
  constexpr std::string_view prefix = "frame_";
  const std::string stem = name.stem().string();
  return stem.starts_with(prefix) ? numberIn(stem.substr(prefix.size())) : std::nullopt;
}

/// Those in the annotation file's folder, if it has any. Another task may lie beside it.
FileTree::Paths filesNear(const Document& document, const FileTree::Paths& files) {
  FileTree::Paths near;
  std::ranges::copy_if(files, std::back_inserter(near),
                       [&](const fs::path& file) { return isInside(file, document.path().parent_path()); });
  return near;
}

/// Every `--frame-step`-th frame of the task's video with its number, from their files or else from the
/// video.
std::vector<std::pair<double, ImageEntry>> framesOf(const Document& document, Reading& reading) {
  const int step = reading.options.frameStep;
  FileTree::Paths images = filesNear(document, reading.tree.images());
  FileTree::Paths videos = filesNear(document, reading.tree.videos());
  if (images.empty() && videos.empty() && distinctiveWords(reading.tree.folderOf(document.path())).empty())
    std::tie(images, videos) = std::tie(reading.tree.images(), reading.tree.videos());
  std::vector<std::pair<double, ImageEntry>> frames;
  std::map<double, fs::path> files;
  for (const fs::path& image : images) {
    const std::optional<double> number = frameNumberOf(image);
    if (!number || std::fmod(*number, step) != 0) continue;
    if (const auto [earlier, isNew] = files.emplace(*number, image); !isNew) {
      throw Error("{} describes one video, but {} and {} are frames of two. Export each task by itself",
                  document.path().string(), earlier->second.string(), image.string());
    }
    frames.push_back({*number, {image.string(), image}});
  }
  if (!frames.empty()) return frames;
  if (videos.size() != 1) {
    throw Error("{} describes a video. Put that one video beside it, or export it with its images",
                document.path().string());
  }
  for (ImageEntry& frame : readVideoFrames(
           {.origin = videos[0].string(), .file = videos[0], .frameStep = step}, reading.set.findings))
    frames.emplace_back(static_cast<double>(frames.size()) * step, std::move(frame));
  return frames;
}

void addFrame(ImageEntry frame, std::vector<Annotation> objects, Size size, const Document& document,
              Reading& reading) {
  frame.annotated = true;
  frame.objects = std::move(objects);
  frame.statedSize = size;
  reading.found.push_back({std::move(frame), document.path()});
}

void readCvatImages(Document& document, Reading& reading) {
  const std::vector<XmlElement> images = document.xml().children("image");
  // A video task may be exported in the form for images, and without them.
  const auto lacksItsFrame = [&](const XmlElement& image) {
    return frameNumberOf(image.text("name")) && reading.tree.namesakesOf(image.text("name")).empty();
  };
  if (!images.empty() && !reading.tree.videos().empty() && std::ranges::all_of(images, lacksItsFrame)) {
    std::map<std::optional<double>, XmlElement> byNumber;
    for (const XmlElement& image : images) {
      if (!byNumber.emplace(frameNumberOf(image.text("name")), image).second)
        image.reject("this frame comes twice. Export each video's task by itself");
    }
    for (auto& [number, frame] : framesOf(document, reading)) {
      if (const auto image = byNumber.find(number); image != byNumber.end())
        addFrame(std::move(frame), cvatObjects(image->second), cvatSize(image->second), document, reading);
    }
    return;
  }
  for (const XmlElement& image : images) {
    Description& picture = reading.addNamed(image.text("name"), document, image.origin());
    picture.folderHint = image.has("subset") ? image.text("subset") : "";
    picture.entry.splits = splitsNamedBy(picture.folderHint);
    picture.entry.statedSize = cvatSize(image);
    picture.entry.objects = cvatObjects(image);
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
    for (const XmlElement& stated : element.children("original_size")) size = cvatSize(stated);
  }

  bool holds(double frame) const {
    return frame >= first && frame <= last && std::fmod(frame - first, step) == 0;
  }

  double first = 0;
  double last = HUGE_VAL;
  double step = 1;
  Size size;
};

void readCvatTracks(Document& document, Reading& reading) {
  const XmlElement root = document.xml();
  std::map<double, std::vector<Annotation>> objects;
  for (const XmlElement& track : root.children("track")) {
    for (const XmlElement& shape : track.children()) {
      const auto box = cvatBox(shape);
      if (!box || (shape.has("outside") && shape.integer("outside") != 0)) continue;
      objects[shape.integer("frame")].push_back({*box, shape.origin(), track.text("label")});
    }
  }
  const LabelledFrames labelled(root);
  for (auto& [number, frame] : framesOf(document, reading)) {
    if (labelled.holds(number)) addFrame(std::move(frame), objects[number], labelled.size, document, reading);
  }
}

}  // namespace

bool isCvat(Document& document, const FileTree& /*tree*/) {
  if (!document.isXmlWithRoot("annotations")) return false;
  const std::vector<XmlElement> images = document.xml().children("image");
  return images.empty() ? document.xml().has("track") || document.xml().has("meta") : images[0].has("name");
}

void readCvat(Document& document, Reading& reading) {
  readCvatImages(document, reading);
  if (document.xml().has("track")) readCvatTracks(document, reading);
}

}  // namespace cascade
