#include "gpu/device.hpp"

#include <charconv>

#include "features/device_queue.hpp"
#include "gpu/cuda_backend.hpp"
#include "samples/errors.hpp"

namespace cascade {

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
  if (choice.kind == DeviceChoice::Kind::cpu) return makeCpuBackend();
  try {
    return makeCudaBackend(choice.index);
  } catch (const CudaError& error) {
    if (choice.kind == DeviceChoice::Kind::cuda)
      throw Error("cannot use --device cuda:{}: {}", choice.index, error.what());
    Backend backend = makeCpuBackend();
    backend.description += fmt::format(" (no GPU: {})", error.what());
    return backend;
  }
}

Device openDevice(DeviceChoice choice) {
  // These kernels have not been run on a GPU, so only those who ask for one get them.
  if (choice.kind != DeviceChoice::Kind::cuda) return cpuDevice();
  try {
    return Device(makeCudaQueue(choice.index, std::nullopt));
  } catch (const CudaError& error) {
    throw Error("cannot use --device cuda:{}: {}", choice.index, error.what());
  }
}

Device::Device(const std::string& name) {
  const std::optional<DeviceChoice> choice = parseDevice(name);
  if (!choice)
    throw std::invalid_argument(fmt::format("a device is auto, cpu, cuda or cuda:N, not \"{}\"", name));
  *this = openDevice(*choice);
}

Device::Device(int gpu, CUstream_st* stream) : queue_(makeCudaQueue(gpu, stream)) {}

}  // namespace cascade
