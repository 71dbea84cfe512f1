#include "gpu/device.hpp"

#include <charconv>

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

}  // namespace cascade
