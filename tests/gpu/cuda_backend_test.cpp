#include "gpu/cascade/cuda_engines.hpp"

#include "apps/demo/drawn_faces.hpp"
#include "features/base/opencv_view.hpp"
#include "gpu/device.hpp"
#include "tests/support/backend_checks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/detector_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/recipes.hpp"

namespace cascade::test {
namespace {

CascadeEngines gpuOrSkip(std::optional<CudaBudget> budget = {}) {
  requireGpuOrSkip();
  return makeCudaEngines(0, budget.value_or(CudaBudget::within(usableGpuBytes(0, {}))));
}

}  // namespace

TEST_CASE("The GPU scanner finds what brute force finds", "[gpu][kernels]") {
  checkScanner(*gpuOrSkip().scanner);
  checkScannerOnLargeCells(*gpuOrSkip().scanner);
}

TEST_CASE("The GPU scanner is exact at a threshold", "[gpu][kernels]") {
  checkScannerAtThresholds(*gpuOrSkip().scanner);
}

TEST_CASE("The GPU scanner equals the CPU's on dense levels, also for windows too large for shared memory",
          "[gpu][kernels]") {
  const CascadeEngines gpu = gpuOrSkip();
  cv::RNG random(9);
  const cv::Mat image = drawClutter({330, 300}, random);
  for (const Size window : {Size{24, 24}, {250, 230}}) {
    const ScanPlan plan{
        {{320, 290}, {{axisUpTo(0, 1, 1, 320 - window.width), axisUpTo(0, 1, 1, 290 - window.height)}}}};
    const std::vector<ScanJob> jobs{{0, asView(image), &plan}};
    for (const FeatureType type : {FeatureType::haar, FeatureType::lbp}) {
      const FeaturePool pool({type, window});
      std::vector<Stage> stages(6);
      for (Stage& stage : stages) (stage = randomStage(pool, 1, random)).threshold = -1.5F;
      const auto hitsOn = [&](const CascadeEngines& engines) {
        auto hits = engines.scanner->scan(FlatCascade(pool, stages), jobs, SIZE_MAX, {})
                        .value_or(std::vector<ScanHit>());
        std::ranges::sort(hits);
        return hits;
      };
      const std::vector<ScanHit> expected = hitsOn(makeCpuEngines());
      CHECK(!expected.empty());
      CHECK((hitsOn(gpu) == expected));
      CHECK((hitsOn(gpuOrSkip(CudaBudget{1 << 20, 1 << 20, 0, 0})) == expected));
    }
  }
}

TEST_CASE("The GPU screen never loses the best split", "[gpu][kernels]") { checkScreen(*gpuOrSkip().screen); }

TEST_CASE("The GPU screen favours the right one of some features", "[gpu][kernels][ranges]") {
  checkScreenOnRanges(*gpuOrSkip().screen);
  for (const size_t bytes : {0, 200'000}) checkScreenOnRanges(*gpuOrSkip(CudaBudget{0, 0, bytes}).screen);
}

TEST_CASE("The GPU works with little or no memory for its caches", "[gpu][kernels]") {
  for (const CudaBudget budget : {CudaBudget{0, 0, 0, 0}, {1000, 100'000, 60'000, 200'000}}) {
    const CascadeEngines engines = gpuOrSkip(budget);
    checkScanner(*engines.scanner);
    checkScreen(*engines.screen);
    checkDetectorOnRandomModels(engines, 1);
  }
}

TEST_CASE("The GPU gives all hits of a lax cascade through a list that holds few of them",
          "[gpu][kernels][shares]") {
  const CascadeEngines gpu = gpuOrSkip(CudaBudget{1 << 20, 1 << 20, 0, 0});
  cv::RNG random(4);
  const cv::Mat image = drawClutter({200, 160}, random);
  const Size window{12, 12};
  const FeaturePool pool({FeatureType::lbp, window});
  const FlatCascade cascade(pool, std::vector{randomStage(pool, 1, random)});
  const DetectionPlan plan = detectionPlan(asView(image).size, window, {});
  const auto detectedOn = [&](const CascadeEngines& engines) {
    std::vector<WindowHit> hits =
        engines.makeDetector(cascade)->detect(asView(image), plan, Detail::hits).hits;
    std::ranges::sort(hits);
    return hits;
  };
  const ScanPlan levels{{{200, 160}, {{axisUpTo(0, 1, 1, 188), axisUpTo(0, 1, 1, 148)}}}};
  const std::vector<ScanJob> jobs{{0, asView(image), &levels}, {0, asView(image), &levels}};
  const auto scannedOn = [&](const CascadeEngines& engines) {
    auto hits = engines.scanner->scan(cascade, jobs, SIZE_MAX, {}).value_or(std::vector<ScanHit>());
    std::ranges::sort(hits);
    return hits;
  };
  const CascadeEngines cpu = makeCpuEngines();
  CHECK(detectedOn(cpu).size() > 4096);
  CHECK((detectedOn(gpu) == detectedOn(cpu)));
  CHECK(scannedOn(cpu).size() > 4096);
  CHECK((scannedOn(gpu) == scannedOn(cpu)));
  CHECK(!gpu.scanner->scan(cascade, jobs, 2000, {}));
}

TEST_CASE("The GPU detector equals OpenCV's with a few random models", "[gpu][kernels][detector]") {
  checkDetectorOnRandomModels(gpuOrSkip(), 3);
}

TEST_CASE("The GPU detector equals OpenCV's with many models", "[gpu][detector]") {
  const CascadeEngines engines = gpuOrSkip();
  checkDetectorOnRandomModels(engines, 48);
  checkDetectorOnShippedModels(engines, drawnImages());
}

TEST_CASE("The GPU detector equals OpenCV's on photographs", "[gpu][detector]") {
  checkDetectorOnShippedModels(gpuOrSkip(), photographs());
}

TEST_CASE("GPU detectors on several threads do not disturb each other", "[gpu][detector]") {
  checkDetectorOnThreads(gpuOrSkip());
}

TEST_CASE("The GPU writes the CPU's files, and either resumes the other", "[gpu]") {
  requireGpuOrSkip();
  const Workspace workspace({14, 11});
  for (const std::string flags :
       {"-featureType LBP", "-featureType LBP -bt DAB", "-featureType LBP -bt RAB -maxDepth 2",
        "-featureType LBP -bt LB", "-mode BASIC", "-mode CORE -bt DAB", "-mode ALL -bt RAB -maxDepth 3",
        "-mode ALL -bt LB -weightTrimRate 1"}) {
    CAPTURE(flags);
    const std::string longer = flags + " --restart -numStages 14";
    const std::string expected = workspace.model("cpu", longer);
    CHECK_CONTAINS(workspace.train("gpu", longer + " --device cuda").errors, "device: cuda:0");
    CHECK((workspace.files("gpu") == workspace.files("cpu")));
    workspace.model("mixed", flags + " --restart -numStages 2");
    CHECK(workspace.model("mixed", flags + " -numStages 14 --device cuda:0") == expected);
  }
}

TEST_CASE("The GPU writes the CPU's files for a recipe, and either resumes the other", "[gpu]") {
  requireGpuOrSkip();
  const RecipeWorkspace workspace;
  workspace.model("base", "-mode ALL");
  for (const std::string flags :
       {"--recipe fast", "--portable", "-featureType HAAR -mode ALL",
        "--extend base --hard-negatives bg/0.png -minHitRate 0.95 --max-recall-loss 0.5"}) {
    CAPTURE(flags);
    const std::string expected = workspace.cooked("cpu", flags + " --restart");
    CHECK_CONTAINS(workspace.cook("gpu", flags + " --restart --device cuda").errors, "device: cuda:0");
    CHECK((workspace.files("gpu") == workspace.files("cpu")));
    workspace.cooked("mixed", flags + " --restart -numStages 1");
    CHECK(workspace.cooked("mixed", flags + " --device cuda") == expected);
  }
}

TEST_CASE("The driver tells each GPU's free memory, and a limit leaves room for CUDA's own", "[gpu]") {
  requireGpuOrSkip();
  const std::vector<size_t> free = freeBytesOfGpus();
  REQUIRE(!free.empty());
  CHECK(free[0] > usableGpuBytes(0, {.share = 0.5}));
  CHECK(usableGpuBytes(0, {.bytes = size_t{1} << 30}) < size_t{900} << 20);
}

TEST_CASE("A GPU that is not there is an error only when it was asked for") {
  CHECK_CONTAINS(errorOf([] { openRuntime({.device = "cuda:99"}).engines(); }),
                 "cannot use --device cuda:99");
  CHECK_CONTAINS(openRuntime({.gpuMemory = "1K"}).openEngines().description, "no GPU");
}

}  // namespace cascade::test
