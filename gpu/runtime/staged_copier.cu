#include <algorithm>

#include "features/base/geometry.hpp"
#include "gpu/runtime/staged_copier.cuh"

namespace cascade {
namespace {

constexpr size_t bufferBytes = 4 << 20;

bool isStagingFasterFor(std::span<const ImageCopy> copies) {
  size_t bytes = 0;
  for (const ImageCopy& copy : copies) {
    if (copy.rowBytes() > bufferBytes) return false;
    bytes += copy.bytes();
  }
  constexpr size_t manyCopies = 8;
  return bytes >= bufferBytes || copies.size() >= manyCopies;
}

}  // namespace

void copyDirectlyAsync(const ImageCopy& copy, const CudaStream& stream) {
  const auto& [source, target] = copy;
  throwOnError(source.isContinuous() && target.isContinuous()
                   ? cudaMemcpyAsync(target.data, source.data, copy.bytes(), cudaMemcpyDefault, stream.get())
                   : cudaMemcpy2DAsync(target.data, target.step, source.data, source.step, copy.rowBytes(),
                                       source.rows, cudaMemcpyDefault, stream.get()),
               "copying");
}

bool StagedCopier::prepareFor(std::span<const ImageCopy> copies) {
  if (!isStagingFasterFor(copies)) {
    for (const ImageCopy& copy : copies) copyDirectlyAsync(copy, stream_);
    return false;
  }
  for (Buffer& buffer : buffers_) {
    if (buffer.used) continue;
    uint8_t* bytes = nullptr;
    throwOnError(cudaMallocHost(&bytes, bufferBytes), "allocating pinned memory");
    buffer.bytes.reset(bytes);
    cudaEvent_t used = nullptr;
    throwOnError(cudaEventCreateWithFlags(&used, cudaEventDisableTiming), "starting");
    buffer.used.reset(used);
  }
  return true;
}

StagedCopier::~StagedCopier() {
  for (const Buffer& buffer : buffers_) {
    if (buffer.used) cudaEventSynchronize(buffer.used.get());
  }
}

template <class Send>
void StagedCopier::forEachLoad(std::span<const ImageCopy> copies, const Send& send) {
  for (Buffer& buffer : buffers_) buffer.forget();  // what a failed call left
  int top = 0;
  for (int turn = 0; !copies.empty(); turn = 1 - turn) {
    Buffer& buffer = buffers_[turn];
    for (size_t filled = 0; !copies.empty() && filled + copies.front().rowBytes() <= bufferBytes;) {
      const ImageCopy& copy = copies.front();
      const int rows = std::min<size_t>(copy.source.rows - top, (bufferBytes - filled) / copy.rowBytes());
      const cv::Mat staged(rows, copy.source.cols, copy.source.type(), buffer.bytes.get() + filled);
      buffer.inward.push_back({copy.source.rowRange(top, top + rows), staged});
      buffer.outward.push_back({staged, copy.target.rowRange(top, top + rows)});
      filled += roundUp(rows * copy.rowBytes(), copyAlignment);
      top = (top + rows) % copy.source.rows;
      if (top == 0) copies = copies.subspan(1);
    }
    send(buffer, buffers_[1 - turn]);
  }
}

void StagedCopier::transferAsync(std::span<const ImageCopy> copies, cv::Mat ImageCopy::* onGpu,
                                 std::span<const uint8_t> scratch) const {
  const auto isInScratch = [&](const ImageCopy& copy) {
    const cv::Mat& image = copy.*onGpu;
    return image.isContinuous() && image.data >= scratch.data() &&
           image.data < scratch.data() + scratch.size();
  };
  const auto areApart = [&](const ImageCopy& first, const ImageCopy& next) {
    return !isInScratch(first) || !isInScratch(next) ||
           next.source.data - first.source.data != next.target.data - first.target.data;
  };
  for (auto first = copies.begin(); first != copies.end();) {
    const auto last = std::min(std::adjacent_find(first, copies.end(), areApart), copies.end() - 1);
    if (last == first) {
      copyDirectlyAsync(*first, stream_);
    } else {
      throwOnError(cudaMemcpyAsync(first->target.data, first->source.data,
                                   last->source.data - first->source.data + last->bytes(), cudaMemcpyDefault,
                                   stream_.get()),
                   "copying");
    }
    first = last + 1;
  }
}

void StagedCopier::uploadAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch) {
  if (!prepareFor(copies)) return;
  forEachLoad(copies, [&](Buffer& buffer, Buffer&) {
    throwOnError(cudaEventSynchronize(buffer.used.get()), "copying");
    copyOnAllCores(buffer.inward);
    transferAsync(buffer.outward, &ImageCopy::target, scratch);
    throwOnError(cudaEventRecord(buffer.used.get(), stream_.get()), "copying");
    buffer.forget();
  });
}

void StagedCopier::downloadAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch) {
  if (!prepareFor(copies)) return;
  const auto deliver = [](Buffer& buffer) {
    if (buffer.outward.empty()) return;
    throwOnError(cudaEventSynchronize(buffer.used.get()), "copying");
    copyOnAllCores(buffer.outward);
    buffer.forget();
  };
  forEachLoad(copies, [&](Buffer& buffer, Buffer& earlier) {
    transferAsync(buffer.inward, &ImageCopy::source, scratch);
    throwOnError(cudaEventRecord(buffer.used.get(), stream_.get()), "copying");
    deliver(earlier);
  });
  std::ranges::for_each(buffers_, deliver);
}

}  // namespace cascade
