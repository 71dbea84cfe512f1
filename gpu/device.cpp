#include "gpu/device.hpp"

#include <charconv>

#include "features/base/errors.hpp"
#include "features/base/processor.hpp"
#include "gpu/automatic_queue.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/fallback_engines.hpp"
#include "gpu/features/make_cuda_queue.hpp"
#include "gpu/interface/image_features.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/inputs/host_budget.hpp"

namespace cascade {
namespace {

struct DeviceChoice {
  enum class Kind : uint8_t { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  int index = 0;                ///< for `cuda`
  MemoryLimit memory = {};      ///< of the GPU
  MemoryLimit hostMemory = {};  ///< of which a GPU that shares the host's memory gets a part
};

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

DeviceChoice choiceOf(const Context& context) {
  std::optional<DeviceChoice> choice = parseDevice(lowerCase(trimmed(context.device)));
  if (!choice)
    throw UsageError("`device` cannot be \"{}\"; it takes auto, cpu, cuda or cuda:N", context.device);
  if (!context.memory.empty()) parseValue("memory", context.memory, choice->hostMemory);
  if (!context.gpuMemory.empty()) parseValue("gpu_memory", context.gpuMemory, choice->memory);
  return *choice;
}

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
      throw Error("cannot use `device` cuda:{}: {}", choice.index, error.what());
    return onCpu(fmt::format(" (no GPU: {})", error.what()));
  }
}

/// Each call gives engines with at most half the GPU memory of those before.
class ShrinkingEngines {
 public:
  ShrinkingEngines(DeviceChoice choice, Log log) : choice_(choice), log_(std::move(log)) {}

  CascadeEngines operator()() {
    const bool isFirst = bytes_ == SIZE_MAX;
    CascadeEngines engines = openChosen(choice_, [this](int gpu) { return onGpu(gpu); }, onCpu);
    if (!isFirst) {
      log_.warn(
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
    if (bytes_ < fewestBytes) throw CudaError("too little of its memory is free, or allowed by `gpu_memory`");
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
  Log log_;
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

Runtime openRuntime(const Context& context) {
  requireInRange("threads", context.threads, {0});
  const DeviceChoice choice = choiceOf(context);
  Runtime runtime{.stop = context.stop, .memory = choice.hostMemory};
  if (context.onEvent) {
    runtime.emit = [sink = context.onEvent, mutex = std::make_shared<std::mutex>()](const Event& event) {
      const std::scoped_lock lock(*mutex);
      sink(event);
    };
    runtime.log.sink = runtime.emit;
  }
  if (context.guard) runtime.guard = context.guard;
  if (context.overwrite) runtime.guard->allowOverwriting();
  runtime.guard->reserve(TrainingFolder::dependsOn);
  const int allowed = static_cast<int>(allowedThreads());
  const int threads =
      std::min({context.threads > 0 ? context.threads : allowed, allowed, readMachineLimits().allottedCores});
  if (threads < allowed) runtime.arena = std::make_shared<tbb::task_arena>(threads);
  runtime.openDevice = [choice] { return BasicDevice(openQueue(choice)); };
  if (choice.kind == DeviceChoice::Kind::automatic) {
    runtime.staysOnCpu = std::not_fn(repaysStartingGpu);
    runtime.gpuStart = Seconds(gpuStartSeconds);
  }
  // It runs on a thread of its own, and the description counts the threads of the arena that it is in.
  runtime.openEngines = [choice, threads, log = runtime.log] {
    return tbb::task_arena(threads).execute([&] { return withFallbacks(ShrinkingEngines(choice, log)); });
  };
  return runtime;
}

Fields fieldsOf(Context& context) {
  const auto text = [&](const char* name, std::string& target, const char* valueName, const char* help) {
    return Field{name, valueName, help, [&](const std::string& value) {
                   target = value;
                   choiceOf(context);
                 }};
  };
  return {text("device", context.device, "NAME=auto", "auto, cpu, cuda or cuda:N"),
          field("threads", context.threads, "CPU threads; 0 for all cores", {0}),
          text("memory", context.memory, "SIZE", "The most host memory to take, such as 4G, 512M or 25%"),
          text("gpu_memory", context.gpuMemory, "SIZE", "The same for the GPU"),
          field("overwrite", context.overwrite, "Let outputs replace files that were not written as such")};
}

Device::Device(const std::string& name) : BasicDevice(queueNamed(name)) {}
Device::Device(int gpu, CUstream_st* stream) : BasicDevice(makeCudaQueue(gpu, stream)) {}

}  // namespace cascade
