#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "gpu/runtime/gpus.hpp"

namespace cascade {

inline void throwOnError(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  const std::string message =
      std::string("the GPU failed while ") + doing + ": " + cudaGetErrorString(status);
  if (status != cudaErrorMemoryAllocation) throw CudaError(message);
  cudaGetLastError();  // or the next launch would report it again
  throw CudaOutOfMemory(message);
}

/// Makes `device` the current GPU, or throws CudaError if it cannot be used.
void requireGpu(int device);
std::string describeGpu(int device);

class CudaStream {
 public:
  /// A stream that is given stays the caller's.
  explicit CudaStream(int device, std::optional<cudaStream_t> given = {})
      : device_(device), isOwn_(!given), stream_(given.value_or(nullptr)) {
    activate();
    if (isOwn_) throwOnError(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "starting");
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream() {
    if (isOwn_) cudaStreamDestroy(stream_);
  }

  /// CUDA's current device belongs to the calling thread, so each entry point sets it.
  void activate() const { throwOnError(cudaSetDevice(device_), "starting"); }
  void wait() const { throwOnError(cudaStreamSynchronize(stream_), "running a kernel"); }
  cudaStream_t get() const { return stream_; }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 blocks, int threads, Arguments... arguments) const {
    launchWithSharedMemory(kernel, blocks, threads, 0, arguments...);
  }

  template <class... Parameters, class... Arguments>
  void launchWithSharedMemory(void (*kernel)(Parameters...), dim3 blocks, int threads, size_t sharedBytes,
                              Arguments... arguments) const {
    if (blocks.x == 0) return;
    kernel<<<blocks, threads, sharedBytes, stream_>>>(arguments...);
    throwOnError(cudaGetLastError(), "launching a kernel");
  }

 private:
  int device_;
  bool isOwn_;
  cudaStream_t stream_;
};

template <class T>
class DeviceBuffer {
 public:
  T* data() const { return items_.get(); }

  /// Growing loses the contents, and waits for the work that uses them.
  void reserve(size_t count) {
    if (count <= capacity_) return;
    items_.reset();
    capacity_ = 0;
    T* items = nullptr;
    throwOnError(cudaMalloc(&items, count * sizeof(T)),
                 ("allocating " + std::to_string(count * sizeof(T) >> 20) + " MiB").c_str());
    items_.reset(items);
    capacity_ = count;
  }

  /// `items` may change as soon as this returns: CUDA stages pageable memory before it does.
  void uploadAt(size_t first, std::span<const T> items, const CudaStream& stream) {
    if (items.empty()) return;
    throwOnError(cudaMemcpyAsync(data() + first, items.data(), items.size_bytes(), cudaMemcpyHostToDevice,
                                 stream.get()),
                 "uploading");
  }

  void upload(std::span<const T> items, const CudaStream& stream) {
    if (items.size() > capacity_) reserve(items.size() + items.size() / 4);
    uploadAt(0, items, stream);
  }

  void clearAsync(size_t count, const CudaStream& stream) {
    reserve(count);
    throwOnError(cudaMemsetAsync(data(), 0, count * sizeof(T), stream.get()), "clearing memory");
  }

  /// Waits for the stream.
  void download(std::span<T> items, const CudaStream& stream) const {
    if (items.empty()) return;
    throwOnError(
        cudaMemcpyAsync(items.data(), data(), items.size_bytes(), cudaMemcpyDeviceToHost, stream.get()),
        "downloading");
    stream.wait();
  }

  T downloadFirst(const CudaStream& stream) const {
    T item{};
    download({&item, 1}, stream);
    return item;
  }

 private:
  struct Free {
    void operator()(T* items) const { cudaFree(items); }
  };

  std::unique_ptr<T, Free> items_;
  size_t capacity_ = 0;
};

using Counter = unsigned long long;  // the type that CUDA's 64-bit atomics take

inline constexpr int lanesPerWarp = 32;
inline constexpr unsigned allLanes = 0xffffffff;

}  // namespace cascade
