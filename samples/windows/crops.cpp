#include "samples/windows/crops.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "features/base/interruption.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/io/area_resize.hpp"

namespace cascade {
namespace {

cv::Mat scaledTo(const cv::Mat& pixels, cv::Size size) {
  if (pixels.cols >= size.width && pixels.rows >= size.height) return resizedByArea(pixels, size);
  cv::Mat scaled;
  cv::resize(pixels, scaled, size, 0, 0, cv::INTER_LINEAR_EXACT);
  return scaled;
}

/// The window, grown by `scale`, about the box's centre.
cv::Mat cropAround(const cv::Mat& image, cv::Rect box, Size window, double scale) {
  const cv::Size size(std::max(1, cvRound(scale * window.width)),
                      std::max(1, cvRound(scale * window.height)));
  const cv::Rect wide(box.tl() - cv::Point((size.width - box.width) / 2, (size.height - box.height) / 2),
                      size);
  const cv::Rect inside = wide & cv::Rect({}, image.size());
  // The border is added after scaling: around a long, thin box it could be larger than memory.
  const auto inWindow = [&](cv::Point at) {
    return cv::Point(cvRound((at.x - wide.x) * 1.0 * window.width / wide.width),
                     cvRound((at.y - wide.y) * 1.0 * window.height / wide.height));
  };
  const cv::Point low(std::min(inWindow(inside.tl()).x, window.width - 1),
                      std::min(inWindow(inside.tl()).y, window.height - 1));
  const cv::Point high(std::max(inWindow(inside.br()).x, low.x + 1),
                       std::max(inWindow(inside.br()).y, low.y + 1));
  cv::Mat crop;
  cv::copyMakeBorder(scaledTo(image(inside), high - low), crop, low.y, window.height - high.y, low.x,
                     window.width - high.x, cv::BORDER_REPLICATE);
  return crop;
}

Crops cropsOf(const ImageEntry& entry, Size window, Fit fit) {
  Crops crops{WindowSet(window), {}, {}, {}};
  if (entry.annotated && entry.objects.empty() && !entry.file.empty()) return crops;
  const cv::Mat image = decodeEntry(entry, crops.findings);
  if (!crops.findings.empty()) return crops;
  const bool keepsPatches = fit == Fit::surround || fit == Fit::matchArea;
  const uint64_t source = keepsPatches ? sourceHashOf(image) : 0;
  for (const auto& [box, origin, label] : trainingBoxes(entry, image.size(), crops.findings)) {
    const double scale = fit == Fit::matchArea ? scaleToMatch(box.size(), window) : scaleToHold(box, window);
    const cv::Mat crop = fit == Fit::squash ? scaledTo(image(box), {window.width, window.height})
                                            : cropAround(image, box, window, scale);
    if (keepsPatches) {
      crops.patches.push_back(
          (fit == Fit::matchArea ? patchMatching : patchAround)(image, box, window, source));
      crops.patches.back().label = label;
    }
    crops.windows.append(crop.data);
    crops.origins.push_back(origin);
    const double stretch = 1.0 * box.width * window.height / box.height / window.width;
    const std::string where = fmt::format("{} ({}x{})", origin, box.width, box.height);
    if (std::max(stretch, 1 / stretch) > 1.5) crops.remarks.push_back({Flaw::wrongShape, where});
    if (box.width < window.width && box.height < window.height)
      crops.remarks.push_back({Flaw::enlarged, where});
  }
  return crops;
}

}  // namespace

Crops cutCrops(const ImageSet& set, Size window, Fit fit, size_t limit, const std::stop_token& stop) {
  Crops all{WindowSet(window), {}, set.findings, {}};
  constexpr size_t imagesAtOnce = 1024;
  for (size_t first = 0; first < set.entries.size() && all.windows.size() < limit;) {
    std::vector<Crops> batch(
        std::min({imagesAtOnce, set.entries.size() - first, limit - all.windows.size()}));
    tbb::parallel_for(size_t{0}, batch.size(), [&](size_t i) {
      throwIfStopped(stop);
      batch[i] = cropsOf(set.entries[first + i], window, fit);
    });
    for (Crops& crops : batch) {
      for (size_t i = 0; i < crops.windows.size() && all.windows.size() < limit; ++i) {
        all.windows.append(crops.windows[i]);
        all.origins.push_back(std::move(crops.origins[i]));
        if (!crops.patches.empty()) all.patches.push_back(std::move(crops.patches[i]));
      }
      std::ranges::move(crops.findings, std::back_inserter(all.findings));
      std::ranges::move(crops.remarks, std::back_inserter(all.remarks));
    }
    first += batch.size();
  }
  return all;
}

}  // namespace cascade
