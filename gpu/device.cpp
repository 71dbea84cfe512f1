#include "gpu/device.hpp"

#include <spdlog/spdlog.h>

#include <charconv>

#include "gpu/automatic_queue.hpp"
#include "gpu/cascade/cuda_backend.hpp"
#include "gpu/features/make_cuda_queue.hpp"
#include "gpu/yielding_backend.hpp"
#include "samples/io/errors.hpp"
#include "trainer/inputs/host_budget.hpp"

namespace cascade {
namespace {

int gpuOf(DeviceChoice choice) {
  if (choice.kind == DeviceChoice::Kind::cuda) return choice.index;
  // Once, or a program would move on from each GPU that it has started on.
  static const int emptiest = emptiestGpu();
  return emptiest;
}

/// `onCpu` gets a remark for the description, which says why if it stands in for a GPU.
auto openChosen(DeviceChoice choice, const auto& onGpu, const auto& onCpu) {
  if (choice.kind == DeviceChoice::Kind::cpu) return onCpu("");
  try {
    return onGpu(gpuOf(choice));
  } catch (const CudaError& error) {
    if (choice.kind == DeviceChoice::Kind::cuda)
      throw Error("cannot use --device cuda:{}: {}", choice.index, error.what());
    return onCpu(fmt::format(" (no GPU: {})", error.what()));
  }
}

/// Each call gives a back end with at most half the GPU memory of the one before.
class ShrinkingBackends {
 public:
  explicit ShrinkingBackends(DeviceChoice choice) : choice_(choice) {}

  Backend operator()() {
    const bool isFirst = bytes_ == SIZE_MAX;
    Backend backend = openChosen(choice_, [this](int gpu) { return onGpu(gpu); }, onCpu);
    if (!isFirst) {
      spdlog::warn(
          "the GPU's memory ran out; going on {}",
          backend.isGpu ? fmt::format("within {} MiB of it", bytes_ >> 20) : "with " + backend.description);
    }
    return backend;
  }

 private:
  Backend onGpu(int gpu) {
    bytes_ = std::min(bytes_ / 2, usableGpuBytes(gpu, choice_.memory));
    const bool isShared = sharesHostMemory(gpu);
    if (isShared) bytes_ = std::min(bytes_, HostBudget(choice_.hostMemory).forSharedGpu());
    constexpr size_t fewestBytes = 16 << 20;
    if (bytes_ < fewestBytes) throw CudaError("too little of its memory is free, or allowed by --gpu-memory");
    Backend backend = makeCudaBackend(gpu, CudaBudget::within(bytes_));
    backend.gpuBytes = bytes_;
    backend.sharedBytes = isShared ? bytes_ : 0;
    return backend;
  }

  static Backend onCpu(const std::string& remark) {
    Backend backend = makeCpuBackend();
    backend.description += remark;
    return backend;
  }

  DeviceChoice choice_;
  size_t bytes_ = SIZE_MAX;
};

std::shared_ptr<DeviceQueue> openQueue(DeviceChoice choice) {
  return openChosen(choice, [](int index) { return makeCudaQueue(index, std::nullopt); }, makeCpuQueue);
}

}  // namespace

std::optional<DeviceChoice> parseDevice(std::string_view text) {
  using enum DeviceChoice::Kind;
  if (text == "auto") return DeviceChoice{automatic};
  if (text == "cpu") return DeviceChoice{cpu};
  if (text == "cuda") return DeviceChoice{cuda};
  constexpr std::string_view prefix = "cuda:";
  if (!text.starts_with(prefix)) return std::nullopt;
  int index = 0;
  const auto [end, error] = std::from_chars(text.begin() + prefix.size(), text.end(), index);
  if (error != std::errc() || end != text.end() || index < 0) return std::nullopt;
  return DeviceChoice{cuda, index};
}

Backend openBackend(DeviceChoice choice) { return makeYieldingBackend(ShrinkingBackends(choice)); }

Device openDevice(DeviceChoice choice) { return Device(openQueue(choice)); }

Device::Device(const std::string& name) {
  const std::optional<DeviceChoice> choice = parseDevice(name);
  if (!choice)
    throw std::invalid_argument(fmt::format("a device is auto, cpu, cuda or cuda:N, not \"{}\"", name));
  queue_ = choice->kind == DeviceChoice::Kind::automatic ? makeAutomaticQueue([] { return openQueue({}); })
                                                         : openQueue(*choice);
}

Device::Device(int gpu, CUstream_st* stream) : queue_(makeCudaQueue(gpu, stream)) {}

}  // namespace cascade
