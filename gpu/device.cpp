#include "gpu/device.hpp"

#include <spdlog/spdlog.h>

#include <charconv>

#include "features/base/errors.hpp"
#include "gpu/automatic_queue.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/fallback_engines.hpp"
#include "gpu/features/make_cuda_queue.hpp"
#include "trainer/training/inputs/host_budget.hpp"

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
class ShrinkingEngines {
 public:
  explicit ShrinkingEngines(DeviceChoice choice) : choice_(choice) {}

  CascadeEngines operator()() {
    const bool isFirst = bytes_ == SIZE_MAX;
    CascadeEngines engines = openChosen(choice_, [this](int gpu) { return onGpu(gpu); }, onCpu);
    if (!isFirst) {
      spdlog::warn(
          "the GPU's memory ran out; going on {}",
          engines.isGpu ? fmt::format("within {} MiB of it", bytes_ >> 20) : "with " + engines.description);
    }
    return engines;
  }

 private:
  CascadeEngines onGpu(int gpu) {
    bytes_ = std::min(bytes_ / 2, usableGpuBytes(gpu, choice_.memory));
    const bool isShared = sharesHostMemory(gpu);
    if (isShared) bytes_ = std::min(bytes_, HostBudget(choice_.hostMemory).forSharedGpu());
    constexpr size_t fewestBytes = 16 << 20;
    if (bytes_ < fewestBytes) throw CudaError("too little of its memory is free, or allowed by --gpu-memory");
    CascadeEngines engines = makeCudaEngines(gpu, CudaBudget::within(bytes_));
    engines.gpuBytes = bytes_;
    engines.sharedBytes = isShared ? bytes_ : 0;
    return engines;
  }

  static CascadeEngines onCpu(const std::string& remark) {
    CascadeEngines engines = makeCpuEngines();
    engines.description += remark;
    return engines;
  }

  DeviceChoice choice_;
  size_t bytes_ = SIZE_MAX;
};

std::shared_ptr<DeviceQueue> openQueue(DeviceChoice choice) {
  return openChosen(choice, [](int index) { return makeCudaQueue(index, std::nullopt); }, makeCpuQueue);
}

std::shared_ptr<DeviceQueue> queueNamed(const std::string& name) {
  const std::optional<DeviceChoice> choice = parseDevice(name);
  if (!choice)
    throw std::invalid_argument(fmt::format("a device is auto, cpu, cuda or cuda:N, not \"{}\"", name));
  if (choice->kind != DeviceChoice::Kind::automatic) return openQueue(*choice);
  return makeAutomaticQueue([] { return openQueue({}); });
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

CascadeEngines openEngines(DeviceChoice choice) { return withFallbacks(ShrinkingEngines(choice)); }

BasicDevice openDevice(DeviceChoice choice) { return BasicDevice(openQueue(choice)); }

Device::Device(const std::string& name) : BasicDevice(queueNamed(name)) {}
Device::Device(int gpu, CUstream_st* stream) : BasicDevice(makeCudaQueue(gpu, stream)) {}

}  // namespace cascade
