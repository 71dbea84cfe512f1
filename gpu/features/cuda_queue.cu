#include "features/filter/filter_engine.hpp"
#include "features/hog/hog_engine.hpp"
#include "features/surf/surf_engine.hpp"
#include "gpu/features/cuda_queue.cuh"

namespace cascade {
namespace {

cudaPointerAttributes attributesOf(const cv::Mat& image) {
  cudaPointerAttributes attributes{};
  throwOnError(cudaPointerGetAttributes(&attributes, image.data), "looking at an image");
  return attributes;
}

}  // namespace

CudaQueue::CudaQueue(int device, std::optional<cudaStream_t> stream)
    : device_(device), stream_(device, stream), isCallersStream_(stream) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  throwOnError(cudaMemPoolCreate(&pool_, &properties), "starting");
  // By default the pool would hand its free memory back at every wait.
  uint64_t keepAll = UINT64_MAX;
  throwOnError(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keepAll), "starting");
}

CudaQueue::~CudaQueue() { cudaMemPoolDestroy(pool_); }

std::string CudaQueue::description() const { return describeGpu(device_); }

std::shared_ptr<void> CudaQueue::allocateBytes(size_t count, Memory memory) {
  if (count == 0) return nullptr;
  stream_.activate();
  void* bytes = nullptr;
  const std::string doing = "allocating " + std::to_string(count >> 20) + " MiB";
  if (memory == Memory::pinned) {
    throwOnError(cudaMallocHost(&bytes, count), doing.c_str());
    return {bytes, cudaFreeHost};
  }
  throwOnError(cudaMallocFromPoolAsync(&bytes, count, pool_, stream().get()), doing.c_str());
  return {bytes, [queue = shared_from_this()](void* done) { cudaFreeAsync(done, queue->stream_.get()); }};
}

cv::Mat CudaQueue::allocate(cv::Size size, int type, Memory memory) {
  if (memory == Memory::host) return cv::Mat(size, type);
  const std::shared_ptr<void> bytes =
      allocateBytes(size_t{1} * size.width * size.height * CV_ELEM_SIZE(type), memory);
  // OpenCV counts the references, and drops the context with the last.
  cv::Mat image(size, type, bytes.get());
  image.u = new cv::UMatData(cv::Mat::getStdAllocator());
  image.u->flags = cv::UMatData::USER_ALLOCATED;
  image.u->data = image.u->origdata = image.data;
  image.u->size = image.total() * image.elemSize();
  image.u->allocatorContext = bytes;
  image.addref();
  return image;
}

void CudaQueue::copyBytesAsync(const void* source, size_t count, void* target) {
  if (count > 0)
    throwOnError(cudaMemcpyAsync(target, source, count, cudaMemcpyDefault, stream().get()), "copying");
}

// Synchronising even an idle stream takes half as long as a small filter takes on the CPU.
void CudaQueue::wait() {
  if (std::exchange(mayBeBusy_, false) || isCallersStream_) stream_.wait();
}

void CudaQueue::copyAsync(const cv::Mat& source, const cv::Mat& target) {
  stream_.activate();
  copyAllAsync(std::array{ImageCopy{source, target}});
}

void CudaQueue::copyAllAsync(std::span<const ImageCopy> copies, std::span<const uint8_t> scratch) {
  mayBeBusy_ = true;
  std::vector<ImageCopy> uploads;
  std::vector<ImageCopy> downloads;
  for (const ImageCopy& copy : copies) {
    if (copy.source.empty() || copy.source.data == copy.target.data) continue;
    const std::pair way(memoryOf(copy.source), memoryOf(copy.target));
    if (way == std::pair(Memory::host, Memory::gpu)) {
      uploads.push_back(copy);
    } else if (way == std::pair(Memory::gpu, Memory::host)) {
      downloads.push_back(copy);
    } else {
      copyDirectlyAsync(copy, stream_);
    }
  }
  stage_.uploadAsync(uploads, scratch);
  stage_.downloadAsync(downloads, scratch);
}

Memory CudaQueue::memoryOf(const cv::Mat& image) const {
  const cudaMemoryType type = attributesOf(image).type;
  if (type == cudaMemoryTypeUnregistered) return Memory::host;
  return type == cudaMemoryTypeHost ? Memory::pinned : Memory::gpu;
}

bool CudaQueue::holds(const cv::Mat& image) const {
  const cudaPointerAttributes attributes = attributesOf(image);
  return attributes.type == cudaMemoryTypeDevice && attributes.device == device_;
}

std::unique_ptr<HogEngine> CudaQueue::makeHog(const HogPlan& plan) { return makeCudaHog(*this, plan); }
std::unique_ptr<FilterEngine> CudaQueue::makeFilter(const FilterPlan& plan) {
  return makeCudaFilter(*this, plan);
}

std::unique_ptr<SurfEngine> CudaQueue::makeSurf([[maybe_unused]] const SurfOptions& options) {
#if CASCADE_SURF
  return makeCudaSurf(*this, options);
#else
  return nullptr;
#endif
}

std::shared_ptr<DeviceQueue> makeCudaQueue(int device, std::optional<cudaStream_t> stream) {
  requireGpu(device);
  return std::make_shared<CudaQueue>(device, stream);
}

void Scratch::reset() {
  queue_.stream().activate();
  const size_t needed = std::exchange(taken_, 0);
  if (overflow_.empty()) return;
  overflow_.clear();
  main_.reset();
  capacity_ = 0;
  main_ = queue_.allocateBytes(needed + needed / 8, Memory::gpu);
  capacity_ = needed + needed / 8;
}

void* Scratch::takeBytes(size_t count) {
  const size_t first = taken_;
  const size_t end = first + roundUp(count, copyAlignment);
  void* bytes = end <= capacity_ ? static_cast<char*>(main_.get()) + first
                                 : overflow_.emplace_back(queue_.allocateBytes(count, Memory::gpu)).get();
  taken_ = end;
  return bytes;
}

cv::Mat Scratch::takeImage(cv::Size size, int type) {
  return cv::Mat(size, type, takeBytes(size_t{1} * size.width * size.height * CV_ELEM_SIZE(type)));
}

void Scratch::moveToGpuAsync(std::span<cv::Mat> images) {
  std::vector<ImageCopy> copies;
  for (cv::Mat& image : images) {
    if (image.empty() || queue_.holds(image)) continue;
    image = copies.emplace_back(ImageCopy{image, takeImage(image.size(), image.type())}).target;
  }
  queue_.copyAllAsync(copies, mainBytes());
}

}  // namespace cascade
