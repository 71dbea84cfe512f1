#include "trainer/training/recipe/strongest_negatives.hpp"

#include <tbb/parallel_for.h>

#include <mutex>
#include <opencv2/imgproc.hpp>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "samples/windows/contact_sheet.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade {
namespace {

constexpr size_t mostShown = 36;
constexpr size_t enoughWindows = 2000;

/// A background's store and its number there.
using Place = std::pair<const ImageStore*, size_t>;

/// The windows that pass the most stages, by that number. A depth is dropped once the deeper ones are enough,
/// so what is left does not depend on the order in which backgrounds are added.
class DeepestWindows {
 public:
  void add(size_t place, const DetectionPlan& plan, const std::vector<Depth>& depths, int stageCount) {
    std::vector<size_t> counts(stageCount + 1);
    for (const Depth depth : depths) counts[std::max<int>(depth, 0)] += 1;
    int least = stageCount;
    for (size_t total = counts[least]; least > 1 && total < enoughWindows;) total += counts[--least];
    const std::scoped_lock lock(mutex_);
    for (int level = 0; level < std::ssize(plan.levels); ++level) {
      const DetectionLevel& at = plan.levels[level];
      for (int i = 0; std::cmp_less(i, at.grid.windowCount()); ++i) {
        const Depth depth = depths[at.firstWindow + i];
        if (depth < std::max(least, least_)) continue;
        byDepth_[depth].emplace_back(place, WindowHit{level, i / at.grid.x.count, i % at.grid.x.count});
        ++count_;
      }
    }
    while (!byDepth_.empty() && count_ - byDepth_.begin()->second.size() >= enoughWindows) {
      count_ -= byDepth_.begin()->second.size();
      byDepth_.erase(byDepth_.begin());
      least_ = byDepth_.begin()->first;
    }
  }

  std::map<size_t, std::vector<WindowHit>> byPlace() const {
    std::map<size_t, std::vector<WindowHit>> hits;
    for (const auto& [depth, windows] : byDepth_) {
      for (const auto& [place, hit] : windows) hits[place].push_back(hit);
    }
    return hits;
  }

 private:
  std::mutex mutex_;
  std::map<int, std::vector<std::pair<size_t, WindowHit>>> byDepth_;
  size_t count_ = 0;
  int least_ = 1;
};

/// Gives the windows that touch a box a depth of 0.
void blankOutBoxes(const PictureLabels& labels, const DetectionPlan& plan, std::vector<Depth>& depths) {
  for (const DetectionLevel& level : plan.levels) {
    const auto touching = [&](float start, float end, int side, ScanAxis axis) {
      const float pitch = level.scale * static_cast<float>(axis.step);
      return cv::Range(std::clamp(cvCeil((start - static_cast<float>(side)) / pitch), 0, axis.count),
                       std::clamp(cvCeil(end / pitch), 0, axis.count));
    };
    cv::Mat_<Depth> grid(level.grid.y.count, level.grid.x.count, &depths[level.firstWindow]);
    for (const std::vector<cv::Rect2f>* boxes : {&labels.objects, &labels.ignored}) {
      for (const cv::Rect2f& box : *boxes)
        grid(touching(box.y, box.br().y, level.box.height, level.grid.y),
             touching(box.x, box.br().x, level.box.width, level.grid.x)) = 0;
    }
  }
}

StrongNegative describe(Place place, const WindowGroup& detection, Size window) {
  const auto& [store, number] = place;
  const ImageStore::Background& background = store->backgrounds()[number];
  const ImageEntry& entry = store->set().entries[background.entry];
  const cv::Rect box = asCvRect(detection.box);
  const double scale = 1.0 * background.part.width / background.size.width;
  StrongNegative negative{
      entry.frame.owner ? entry.origin : entry.file.string(),
      {background.part.x + cvRound(scale * box.x), background.part.y + cvRound(scale * box.y),
       cvRound(scale * box.width), cvRound(scale * box.height)},
      detection.windows,
      {}};
  const Image image = store->load(number);
  cv::Mat around;
  cv::getRectSubPix(asMat(image.view), box.size() * 3 / 2, cv::Point2f(box.tl() + box.br()) / 2, around);
  const double enlargement = 96.0 / std::max(window.width, window.height);
  cv::resize(around, negative.picture,
             {cvCeil(enlargement * window.width), cvCeil(enlargement * window.height)}, 0, 0, cv::INTER_AREA);
  return negative;
}

}  // namespace

std::vector<StrongNegative> strongestNegatives(const FlatCascade& cascade,
                                               std::span<const ImageStore* const> stores,
                                               const CascadeEngines& engines, const std::stop_token& stop) {
  std::vector<Place> places;
  for (const ImageStore* store : stores) {
    for (size_t i = 0; i < store->backgrounds().size(); ++i) {
      const PictureLabels& labels = store->backgrounds()[i].labels;
      if (labels.source != 0 && !labels.arePartial()) places.emplace_back(store, i);
    }
  }
  if (places.empty()) return {};
  const Size window = cascade.view().window;
  const auto sizeAt = [&](size_t i) { return places[i].first->backgrounds()[places[i].second].size; };
  const std::unique_ptr<WindowDetector> detector = engines.makeDetector(cascade);
  DeepestWindows deepest;
  tbb::parallel_for(size_t{0}, places.size(), [&](size_t i) {
    throwIfStopped(stop);
    const DetectionPlan plan = detectionPlan(sizeAt(i), window, {});
    const Image image = places[i].first->load(places[i].second);
    std::vector<Depth> depths = detector->detect(image.view, plan, Detail::depths).depths;
    blankOutBoxes(places[i].first->backgrounds()[places[i].second].labels, plan, depths);
    deepest.add(i, plan, depths, cascade.view().stageCount);
  });

  std::vector<std::pair<size_t, WindowGroup>> found;
  for (const auto& [i, hits] : deepest.byPlace()) {
    for (const WindowGroup& detection :
         groupWindows(windowsOf(hits, detectionPlan(sizeAt(i), window, {})), 1, sizeAt(i)))
      found.emplace_back(i, detection);
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& item) { return item.second.windows; });
  std::vector<StrongNegative> strongest(std::min(found.size(), mostShown));
  for (size_t i = 0; i < strongest.size(); ++i)
    strongest[i] = describe(places[found[i].first], found[i].second, window);
  return strongest;
}

void showStrongNegatives(std::span<const StrongNegative> negatives, const std::filesystem::path& path,
                         const Log& log) {
  const TrainingFolder folder(path);
  if (negatives.empty()) return;
  WindowSet pictures(asView(negatives.front().picture).size);
  std::string list = csvHeadOfBoxes;
  for (const auto& [image, box, windows, picture] : negatives) {
    pictures.append(picture.data);
    list += fmt::format("{},{},{},{},{},{}\n", csvPath(image), box.x, box.y, box.width, box.height, windows);
  }
  const std::filesystem::path sheet = folder.strongestNegatives("png");
  writeContactSheet({sheet, outputs::contactSheet}, pictures, 1);
  OutputFile(folder.strongestNegatives("csv"), outputs::detections).write(list);
  log.info(
      "look at {}: it shows the {} strongest negatives of the annotated images, and the .csv beside it says "
      "where they are. Label any that is an object, and train again with `restart`",
      sheet.string(), negatives.size());
}

}  // namespace cascade
