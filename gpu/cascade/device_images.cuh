#pragma once

#include <unordered_map>

#include "features/base/opencv_view.hpp"
#include "gpu/runtime/staged_copier.cuh"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// Caches background images on the GPU as far as the budget allows. The others are uploaded for each scan.
class DeviceImages {
 public:
  DeviceImages(size_t budgetBytes, const CudaStream& stream)
      : stage_(stream), uncachedBytes_(budgetBytes / 8), bytesLeft_(budgetBytes - uncachedBytes_) {}

  /// How many of the jobs one upload can take.
  size_t countThatFits(std::span<const ScanJob> jobs) const {
    size_t count = 0;
    for (size_t bytes = 0; count < jobs.size(); ++count) {
      bytes += missingBytes(jobs[count]);
      if (count > 0 && bytes > std::max(bytesLeft_, uncachedBytes_)) break;
    }
    return count;
  }

  /// Each job's image on the device, valid until the next call.
  std::vector<ImageView> upload(std::span<const ScanJob> jobs) {
    size_t bytes = 0;
    for (const ScanJob& job : jobs) bytes += missingBytes(job);
    const bool keep = bytes > 0 && bytes <= bytesLeft_;
    if (keep) bytesLeft_ -= bytes;
    DeviceBuffer<uint8_t>& buffer = keep ? buffers_.emplace_back() : passing_;
    buffer.reserve(bytes);

    std::vector<ImageView> views;
    std::vector<ImageCopy> copies;
    for (size_t used = 0; const auto& [id, image, plan] : jobs) {
      if (const auto found = kept_.find(id); found != kept_.end()) {
        views.push_back({found->second, image.size});
        continue;
      }
      views.push_back({buffer.data() + used, image.size});
      copies.push_back({asMat(image), asMat(views.back())});
      if (keep) kept_[id] = views.back().pixels;
      used += roundUp(image.size.area(), copyAlignment);
    }
    stage_.uploadAsync(copies, {buffer.data(), bytes});
    return views;
  }

 private:
  size_t missingBytes(const ScanJob& job) const {
    return kept_.contains(job.imageId) ? 0 : roundUp(job.image.size.area(), copyAlignment);
  }

  StagedCopier stage_;
  size_t uncachedBytes_;
  size_t bytesLeft_;
  std::vector<DeviceBuffer<uint8_t>> buffers_;
  std::unordered_map<uint32_t, const uint8_t*> kept_;
  DeviceBuffer<uint8_t> passing_;
};

}  // namespace cascade
