#include "gpu/device.hpp"

#include <charconv>

#include "gpu/automatic_queue.hpp"
#include "gpu/cuda_backend.hpp"
#include "samples/errors.hpp"

namespace cascade {
namespace {

/// `onCpu` gets a remark for the description, which says why if it stands in for a GPU.
auto openChosen(DeviceChoice choice, const auto& onGpu, const auto& onCpu) {
  if (choice.kind == DeviceChoice::Kind::cpu) return onCpu("");
  try {
    return onGpu(choice.index);
  } catch (const CudaError& error) {
    if (choice.kind == DeviceChoice::Kind::cuda)
      throw Error("cannot use --device cuda:{}: {}", choice.index, error.what());
    return onCpu(fmt::format(" (no GPU: {})", error.what()));
  }
}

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

Backend openBackend(DeviceChoice choice) {
  return openChosen(
      choice, [](int index) { return makeCudaBackend(index); },
      [](const std::string& remark) {
        Backend backend = makeCpuBackend();
        backend.description += remark;
        return backend;
      });
}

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
