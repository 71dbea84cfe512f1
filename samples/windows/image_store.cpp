#include "samples/windows/image_store.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/io/image_file.hpp"
#include "samples/windows/object_patch.hpp"

namespace cascade {
namespace {

uint64_t hashOf(ImageView image) {
  return hashBytes(std::as_bytes(std::span(image.pixels, image.size.area())), image.size.width);
}

}  // namespace

ImageStore::ImageStore(ImageSet set, const StoreOptions& options, const std::stop_token& stop)
    : set_(withBoxesJoined(std::move(set))), options_(options) {
  std::vector<std::vector<Background>> made(set_.entries.size());
  std::vector<Findings> findings(made.size());
  std::atomic<size_t> bytes = 0;
  tbb::parallel_for(size_t{0}, made.size(), [&](size_t i) {
    throwIfStopped(stop);
    const ImageEntry& entry = set_.entries[i];
    const cv::Mat image = decodeEntry(entry, findings[i]);
    if (image.empty()) return;
    const bool inParts = entry.annotated && !options.keepsObjects;
    for (const cv::Rect& part : inParts ? partsWithoutObjects(entry, image.size(), options.window)
                                        : std::vector{cv::Rect({}, image.size())}) {
      const Image pixels = cut(entry, image, part);
      const Size size = pixels.view.size;
      PictureLabels labels = entry.annotated && !inParts ? labelsOf(entry, image, size) : PictureLabels();
      const auto isCrop = [&](cv::Rect2f box) {
        return fillsPicture(box.size(), cv::Size(size.width, size.height));
      };
      if (std::ranges::any_of(labels.objects, isCrop)) continue;
      const bool keep = (bytes += size.area()) <= options.budgetBytes;
      made[i].push_back({i, part, size, hashOf(pixels.view), keep ? pixels : Image(), std::move(labels)});
      if (size.holds(options.window) || entry.annotated) continue;
      findings[i].push_back(
          {Flaw::smallerThanWindow, fmt::format("{} ({}x{})", entry.origin, size.width, size.height)});
    }
  });
  for (size_t i = 0; i < made.size(); ++i) {
    std::ranges::move(made[i], std::back_inserter(backgrounds_));
    std::ranges::move(findings[i], std::back_inserter(set_.findings));
  }
  if (std::ranges::none_of(backgrounds_, [&](const Background& background) {
        return background.size.holds(options.window) && !background.labels.arePartial();
      })) {
    failWith(fmt::format("{} gives no usable background of at least {}x{} pixels", set_.form,
                         options.window.width, options.window.height),
             set_.findings);
  }
  pixelCount_ = bytes;
  if (bytes > options.budgetBytes) {
    options.log.info(
        "the images take {} MiB and {} MiB are set aside for them; the rest are decoded as needed",
        bytes >> 20, options.budgetBytes >> 20);
  }
}

Image ImageStore::cut(const ImageEntry& entry, const cv::Mat& image, cv::Rect part) const {
  // A part shrinks by as much as its whole image would.
  const int limit = options_.longestSide > 0 ? options_.longestSide : entry.usefulSide;
  const double scale = 1.0 * limit / std::max(image.cols, image.rows);
  const int longestSide =
      scale == 0 || scale >= 1 ? 0 : std::max(1, cvRound(scale * std::max(part.width, part.height)));
  const auto pixels = std::make_shared<cv::Mat>(
      shrunkTo(part.size() == image.size() ? image : image(part).clone(), longestSide));
  return pixels->data == entry.frame.view.pixels ? entry.frame : Image{pixels, asView(*pixels)};
}

Image ImageStore::load(size_t index) const {
  const Background& background = backgrounds_[index];
  if (background.cached.owner) return background.cached;
  const ImageEntry& entry = set_.entries[background.entry];
  Findings reportedBefore;
  const cv::Mat image = decodeEntry(entry, reportedBefore);
  if ((background.part & cv::Rect({}, image.size())) == background.part) {
    if (Image pixels = cut(entry, image, background.part); hashOf(pixels.view) == background.hash)
      return pixels;
  }
  throw Error("{} was changed or removed during training", entry.file.string());
}

std::vector<Size> ImageStore::sizes() const {
  std::vector<Size> sizes(backgrounds_.size());
  std::ranges::transform(backgrounds_, sizes.begin(), &Background::size);
  return sizes;
}

Fingerprint ImageStore::fingerprint() const {
  std::vector<uint64_t> hashes(backgrounds_.size());
  std::ranges::transform(backgrounds_, hashes.begin(), &Background::hash);
  return {hashes.size(), hashBytes(std::as_bytes(std::span(hashes)))};
}

}  // namespace cascade
