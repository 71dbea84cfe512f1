#include "samples/distortion/sample_maker.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "features/base/opencv_view.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/io/image_file.hpp"
#include "samples/windows/negative_stream.hpp"

namespace cascade {
namespace {

/// Calls `plan` with each index in order, and `make` with the results on all threads.
template <class Plan, class Make>
void planThenMake(size_t count, Plan plan, Make make) {
  using Job = decltype(plan(size_t{0}));
  size_t next = 0;
  const auto planNext = [&](tbb::flow_control& control) {
    if (next < count) return plan(next++);
    control.stop();
    return Job();
  };
  tbb::parallel_pipeline(2 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, Job>(tbb::filter_mode::serial_in_order, planNext) &
                             tbb::make_filter<Job, void>(tbb::filter_mode::parallel, make));
}

struct BackgroundWindow {
  cv::Mat image;
  Size level;
  Rect box;
};

/// The windows of one random image after another, as the first pass of the negative stream takes them.
class BackgroundWalk {
 public:
  BackgroundWalk(Backdrops& backdrops, Size window) : backdrops_(backdrops), window_(window) {}

  BackgroundWindow next(cv::RNG& random) {
    if (image_.empty()) pickImage(random);
    const WindowPlace place = placeInVisit(levels_, window_, ordinal_);
    BackgroundWindow found{
        image_, {place.levelWidth, place.levelHeight}, {place.x, place.y, window_.width, window_.height}};
    if (++ordinal_ == levels_.back().endOrdinal()) pickImage(random);
    return found;
  }

 private:
  void pickImage(cv::RNG& random) {
    image_ = backdrops_.pick(window_, random);
    listVisitLevels(asView(image_).size, window_, 0, levels_);
    ordinal_ = 0;
  }

  Backdrops& backdrops_;
  Size window_;
  cv::Mat image_;
  std::vector<VisitLevel> levels_;
  uint32_t ordinal_ = 0;
};

cv::Rect drawPlace(cv::Size picture, Size window, ScaleRange scales, cv::RNG& random) {
  const cv::Size2f unit(static_cast<float>(window.width), static_cast<float>(window.height));
  const float fits = std::min(static_cast<float>(picture.width) / unit.width,
                              static_cast<float>(picture.height) / unit.height);
  const float scale =
      std::min(fits, random.uniform(static_cast<float>(scales.least), static_cast<float>(scales.most)));
  const cv::Size size(std::clamp(static_cast<int>(scale * unit.width), 1, picture.width),
                      std::clamp(static_cast<int>(scale * unit.height), 1, picture.height));
  const auto x = static_cast<int>(random.uniform(0.1, 0.8) * (picture.width - size.width));
  const auto y = static_cast<int>(random.uniform(0.1, 0.8) * (picture.height - size.height));
  return {{x, y}, size};
}

struct TestPicture {
  cv::Mat pixels;
  cv::Rect box;
  Pose pose;
  const Cutout* object = nullptr;
  size_t index = 0;
};

/// A picture's line in the list, and its file if that is new.
struct ListedPicture {
  std::string line;
  std::filesystem::path newFile;
};

/// It is named after its box. If another picture has that name, ~2, ~3 and so on follow.
void savePicture(const TestPicture& picture, const std::filesystem::path& folder, ListedPicture& listed) {
  const cv::Rect box = picture.box;
  const std::string stem =
      fmt::format("{:04}_{:04}_{:04}_{:04}_{:04}", picture.index + 1, box.x, box.y, box.width, box.height);
  std::string name = stem + ".jpg";
  const std::string bytes = encodeImage(picture.pixels, name);
  const auto isTaken = [&](const std::filesystem::path& file) {
    return isThere(file) && (!isFile(file) || readFileStart(file, bytes.size() + 1) != bytes);
  };
  for (int copy = 2; isTaken(folder / name); ++copy) name = fmt::format("{}~{}.jpg", stem, copy);
  listed.line = fmt::format("{} 1 {} {} {} {}\n", name, box.x, box.y, box.width, box.height);
  if (isThere(folder / name)) return;
  OutputFile(folder / name, outputs::madePicture).write(bytes, Durability::unsynced);
  listed.newFile = folder / name;
}

}  // namespace

Backdrops::Backdrops(ImageSet set, int longestSide, std::function<void(const ImageEntry&)> onPick)
    : set_(withBoxesJoined(std::move(set))),
      longestSide_(longestSide),
      onPick_(std::move(onPick)),
      useless_(size()) {}

cv::Mat Backdrops::largestBackground(const ImageEntry& entry, Size least) {
  cv::Mat image = decodeEntry(entry, set_.findings);
  if (image.empty()) return {};
  const std::vector<cv::Rect> parts = partsWithoutObjects(entry, image.size(), least);
  if (!parts.empty()) image = shrunkTo(image(parts.front()).clone(), longestSide_);
  if (!parts.empty() && asView(image).size.holds(least)) return image;
  set_.findings.push_back({Flaw::smallerThanWindow, entry.origin});
  return {};
}

cv::Mat Backdrops::pick(Size least, cv::RNG& random) {
  while (uselessCount_ < size()) {
    const size_t index = random.uniform(0, INT32_MAX) % size();
    if (useless_[index]) continue;
    onPick_(set_.entries[index]);
    if (cv::Mat image = largestBackground(set_.entries[index], least); !image.empty()) return image;
    useless_[index] = true;
    ++uselessCount_;
  }
  failWith(fmt::format("{} gives no usable background of at least {}x{} pixels", set_.form, least.width,
                       least.height),
           set_.findings);
}

WindowSet makeDistortedSamples(const std::vector<Cutout>& objects, Backdrops* backdrops,
                               const SampleRequest& request) {
  struct Sample {
    size_t index = 0;
    BackgroundWindow background;
    Pose pose;
  };
  constexpr size_t batchSize = 64;
  WindowSet samples(request.window, request.count);
  cv::RNG random(request.seed);
  std::optional<BackgroundWalk> walk;
  if (backdrops != nullptr) walk.emplace(*backdrops, request.window);
  const auto plan = [&](size_t batch) {
    std::vector<Sample> planned;
    for (size_t i = batch * batchSize; i < std::min(samples.size(), (batch + 1) * batchSize); ++i) {
      planned.push_back(
          {i, walk ? walk->next(random) : BackgroundWindow(), drawPose(request.distortion, random)});
    }
    return planned;
  };
  planThenMake(divideUp(samples.size(), batchSize), plan, [&](const std::vector<Sample>& batch) {
    for (const auto& [index, background, pose] : batch) {
      cv::Mat target = asMat({samples[index], request.window});
      if (background.image.empty()) {
        target = request.distortion.backgroundGrey;
      } else {
        resizePart(asView(background.image), background.level, background.box, target.data);
      }
      pasteCutout(objects[index % objects.size()], pose, request.distortion.backgroundGrey, PasteFit::upright,
                  target);
    }
  });
  return samples;
}

size_t makeTestPictures(const std::vector<Cutout>& objects, Backdrops& backdrops,
                        const SampleRequest& request, ScaleRange scales, const OutputFile& infoFile) {
  const Size window = request.window;
  const Size least{static_cast<int>(scales.least * window.width),
                   static_cast<int>(scales.least * window.height)};
  cv::RNG random(request.seed);
  const auto plan = [&](size_t i) {
    const cv::Mat pixels = backdrops.pick(least, random);
    if (scales.most < 0) {
      const auto room = [](int length, int unit) {
        return 0.7F * static_cast<float>(length) / static_cast<float>(unit);
      };
      scales.most = std::max<double>(
          scales.least, std::min(room(pixels.cols, window.width), room(pixels.rows, window.height)));
    }
    const cv::Rect box = drawPlace(pixels.size(), window, scales, random);
    return TestPicture{pixels, box, drawPose(request.distortion, random), &objects[i % objects.size()], i};
  };
  const size_t count = std::min<size_t>(request.count, std::max<size_t>(1, backdrops.size()));
  std::vector<ListedPicture> listed(count);
  try {
    planThenMake(count, plan, [&](const TestPicture& picture) {
      pasteCutout(*picture.object, picture.pose, request.distortion.backgroundGrey, PasteFit::whole,
                  picture.pixels(picture.box));
      savePicture(picture, infoFile.path().parent_path(), listed[picture.index]);
    });
    std::string info;
    for (const ListedPicture& picture : listed) info += picture.line;
    infoFile.write(info);
  } catch (...) {
    for (const ListedPicture& picture : listed) std::remove(picture.newFile.c_str());
    throw;
  }
  return count;
}

}  // namespace cascade
