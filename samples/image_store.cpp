#include "samples/image_store.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <opencv2/imgcodecs.hpp>

#include "features/opencv_view.hpp"
#include "samples/errors.hpp"
#include "samples/interruption.hpp"

namespace cascade {
namespace {

/// Empty when the file is not an image. The codec makes it grey, as in opencv_traincascade; converting from
/// colour afterwards would give other pixels.
Image decode(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  try {
    auto pixels = std::make_shared<cv::Mat>(cv::imread(file.string(), cv::IMREAD_GRAYSCALE));
    if (pixels->empty() || pixels->type() != CV_8UC1) return {};
    return {pixels, asView(*pixels)};
  } catch (const cv::Exception& error) {
    // Skipping an image for want of memory would make the model depend on the machine.
    if (error.code == cv::Error::StsNoMem) throw Error("out of memory while decoding {}", file.string());
    return {};
  }
}

uint64_t hashOf(ImageView image) {
  return hashBytes(std::as_bytes(std::span(image.pixels, image.size.area())), image.size.width);
}

std::string firstFew(std::vector<std::string> items) {
  constexpr size_t shown = 3;
  const size_t hidden = items.size() - std::min(items.size(), shown);
  items.resize(items.size() - hidden);
  if (hidden > 0) items.push_back(fmt::format("and {} more", hidden));
  return fmt::format("{}", fmt::join(items, "; "));
}

}  // namespace

ImageStore::ImageStore(const ImageList& list, Size window, size_t budgetBytes, const std::stop_token& stop) {
  std::vector<Entry> decoded(list.entries.size());
  std::atomic<size_t> bytes = 0;
  tbb::parallel_for(size_t{0}, decoded.size(), [&](size_t i) {
    throwIfStopped(stop);
    const Image image = decode(list.entries[i].file);
    if (!image.owner) return;
    const bool keep = (bytes += image.view.size.area()) <= budgetBytes;
    decoded[i] = {list.entries[i].file, image.view.size, hashOf(image.view), keep ? image : Image()};
  });

  std::vector<std::string> skipped;
  for (size_t i = 0; i < decoded.size(); ++i) {
    const ListEntry& listed = list.entries[i];
    const Size size = decoded[i].size;
    if (size.area() > 0) entries_.push_back(std::move(decoded[i]));
    if (size.holds(window)) continue;
    const std::string reason = listed.file.empty() ? "not found"
                               : size.area() == 0
                                   ? "not an image that OpenCV reads"
                                   : fmt::format("{}x{}, smaller than the window", size.width, size.height);
    skipped.push_back(fmt::format("line {}, {} ({})", listed.line, listed.text, reason));
  }
  if (skipped.size() == decoded.size()) {
    throw Error(
        "{} lists no usable image: {}. Paths are tried from the working directory and from the list's folder",
        list.path.string(), firstFew(skipped));
  }
  if (!skipped.empty()) {
    spdlog::warn("{}: skipping {} of {} entries: {}", list.path.string(), skipped.size(), decoded.size(),
                 firstFew(skipped));
  }
  if (bytes > budgetBytes) {
    spdlog::info("the images take {} MiB and {} MiB are set aside for them; the rest are decoded as needed",
                 bytes >> 20, budgetBytes >> 20);
  }
}

Image ImageStore::load(size_t index) const {
  const Entry& entry = entries_[index];
  if (entry.cached.owner) return entry.cached;
  Image image = decode(entry.file);
  if (!image.owner || hashOf(image.view) != entry.hash) {
    throw Error("{} was changed or removed during training", entry.file.string());
  }
  return image;
}

std::vector<Size> ImageStore::sizes() const {
  std::vector<Size> sizes;
  sizes.reserve(entries_.size());
  for (const Entry& entry : entries_) sizes.push_back(entry.size);
  return sizes;
}

Fingerprint ImageStore::fingerprint() const {
  std::vector<uint64_t> hashes;
  hashes.reserve(entries_.size());
  for (const Entry& entry : entries_) hashes.push_back(entry.hash);
  return {hashes.size(), hashBytes(std::as_bytes(std::span(hashes)))};
}

size_t ImageStore::cachedBytes() const {
  size_t bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.cached.view.size.area();
  return bytes;
}

}  // namespace cascade
