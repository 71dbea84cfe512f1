#include "gpu/fallback_engines.hpp"

#include <atomic>

#include "apps/train_cascade/command_line.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "tests/support/recipes.hpp"
#include "trainer/train.hpp"

namespace cascade::test {
namespace {

/// The CPU's engines, with `mishap` called before each piece of work that takes memory on a GPU.
CascadeEngines frailEngines(const std::function<void()>& mishap) {
  struct Frail final : Scanner, FeatureScreen, WindowDetector {
    explicit Frail(std::function<void()> given) : mishap(std::move(given)) {}

    std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                             size_t hitLimit, const std::stop_token& stop) override {
      mishap();
      return cpu.scanner->scan(cascade, jobs, hitLimit, stop);
    }
    void load(const SampleTables& tables, const std::stop_token& stop) override {
      mishap();
      cpu.screen->load(tables, stop);
    }
    int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
      mishap();
      return cpu.screen->survey(weights, range, stop);
    }
    std::vector<FeatureBound> shortlist(float floor) override { return cpu.screen->shortlist(floor); }
    WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
      mishap();
      return detector->detect(image, plan, detail);
    }

    std::function<void()> mishap;
    CascadeEngines cpu = makeCpuEngines();
    std::unique_ptr<WindowDetector> detector;
  };
  return {"frail", std::make_unique<Frail>(mishap), std::make_unique<Frail>(mishap),
          [=](const FlatCascade& cascade) {
            auto frail = std::make_unique<Frail>(mishap);
            frail->detector = frail->cpu.makeDetector(cascade);
            return frail;
          }};
}

std::string trainFrailly(
    const Workspace& workspace, const std::string& flags, const std::function<void()>& mishap,
    const std::function<void()>& afterNetworks = [] {}) {
  TrainCommand command(wordsOf("-data d -vec v -bg b -w 12 -h 12 " + flags));
  TrainOptions& options = command.options;
  options.folder = workspace / "out";
  options.vec = workspace / "positives.vec";
  options.bg = workspace / "bg.txt";
  Runtime runtime = openRuntime(command.context);
  runtime.openEngines = [&] {
    return withFallbacks([&] {
      CascadeEngines engines = frailEngines(mishap);
      engines.withNetworks = [&](const auto& work) {
        work(makeCpuNetworkEngine);
        afterNetworks();
      };
      return engines;
    });
  };
  trainWith(settingsFor({}, options), runtime);
  return readFile(options.folder / "cascade.xml");
}

}  // namespace

TEST_CASE("A device that keeps running out of memory gives the same model", "[long]") {
  const RecipeWorkspace workspace;
  for (const std::string& flags :
       {workspace.withDefaults(""), fmt::format("--recipe fast {}", RecipeWorkspace::cutDown)}) {
    std::atomic<int> calls = 0;
    const std::string model = trainFrailly(workspace, flags + " --restart", [&] {
      if (++calls % 5 == 0) throw CudaOutOfMemory("taken");
    });
    CHECK(calls > 20);
    CHECK(model == trainFrailly(workspace, flags + " --restart", [] {}));
  }
}

TEST_CASE("A refiner whose device runs out of memory is trained again, to the same bytes", "[long]") {
  const RecipeWorkspace workspace;
  const auto refinerAfter = [&](int shortages) {
    trainFrailly(
        workspace,
        fmt::format("--recipe fast {} -numStages 1 --refiner-steps 8 --restart", RecipeWorkspace::cutDown),
        [] {},
        [&] {
          if (shortages-- > 0) throw CudaOutOfMemory("taken");
        });
    CHECK(shortages == -1);
    return readFile(workspace / "out/refiner.onnx");
  };
  CHECK((refinerAfter(2) == refinerAfter(0)));
}

TEST_CASE("A failing GPU or a vanished image ends the run, and its stages stay", "[long]") {
  const Workspace workspace;
  const std::string flags = workspace.withDefaults("--memory 0.001%");
  CHECK(errorOf([&] {
          trainFrailly(workspace, flags, [&] {
            if (isThere(workspace / "out/stage0.xml")) throw CudaError("the GPU failed");
          });
        }) == "the GPU failed");
  CHECK_CONTAINS(errorOf([&] {
                   trainFrailly(workspace, flags, [&] {
                     if (isThere(workspace / "out/stage1.xml") && isThere(workspace / "bg"))
                       std::filesystem::rename(workspace / "bg", workspace / "gone");
                   });
                 }),
                 ".png was changed or removed during training");
  std::filesystem::rename(workspace / "gone", workspace / "bg");
  CHECK_CONTAINS(workspace.train("out", "").output, "are loaded");
  CHECK(readFile(workspace / "out/cascade.xml") == workspace.model("whole", ""));
}

}  // namespace cascade::test
