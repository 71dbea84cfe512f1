#include "trainer/recipe/held_out_check.hpp"

#include <tbb/parallel_for.h>

#include "features/exponential.hpp"
#include "samples/interruption.hpp"
#include "trainer/validation/curve.hpp"

namespace cascade {
namespace {

/// A thousand, unless the window is so large that they would crowd the memory.
size_t sceneCountFor(Size window) { return std::clamp<size_t>((8 << 20) / window.area(), 100, 1000); }

/// What the detector looks at in a picture of about 512×512.
constexpr double windowsPerPicture = 500'000;

}  // namespace

HeldOutCheck::HeldOutCheck(const ObjectPainter& painter, const Sheets& backgrounds, uint64_t seed)
    : scenes_(sceneCountFor(painter.window)), backgrounds_(backgrounds), clear_(backgrounds.count()) {
  tbb::parallel_for(size_t{0}, scenes_.size(), [&](size_t i) {
    Random random = Random(seed, Draw::scenes)[i];
    // From the window's size to 2.7 times that: the detector's grid is coarser for small objects.
    const float zoom = exponential(random.share());
    constexpr float room = 1.5F;
    ObjectPainter scenery = painter;
    scenery.window = {cvRound(room * zoom * static_cast<float>(painter.window.width)),
                      cvRound(room * zoom * static_cast<float>(painter.window.height))};
    scenery.framing.scale *= room;
    scenery.textures = nullptr;  // they have the window's size
    const Size size = scenery.window;
    Scene& scene = scenes_[i] = {WindowSet(size, 1),
                                 {size.width / 6, size.height / 6, size.width * 2 / 3, size.height * 2 / 3}};
    scenery.paint(i * painter.objects.size() / scenes_.size(), random, scene.pixels[0]);
  });
}

HeldOutFigures HeldOutCheck::measure(const FlatCascade& cascade, const Backend& backend,
                                     const std::stop_token& stop) {
  const std::unique_ptr<Detector> detector = backend.makeDetector(cascade);
  const Size window = cascade.view().window;
  std::vector<std::vector<ScoreCount>> found(backgrounds_.count());
  tbb::parallel_for(size_t{0}, backgrounds_.count(), [&](size_t i) {
    throwIfStopped(stop);
    if (clear_[i] != 0) return;
    const Image sheet = backgrounds_.draw(i);
    const std::vector<Detection> groups = detectObjects(*detector, sheet.view, window, {}, 1);
    clear_[i] = groups.empty() ? 1 : 0;
    for (const Detection& group : groups) found[i].push_back({1.0 * group.windows, 0, 1});
  });
  std::vector<ScoreCount> counts;
  for (const int windows : windowsOnObjects(*detector, window, stop)) counts.push_back({1.0 * windows, 1, 0});
  for (const std::vector<ScoreCount>& some : found) counts.insert(counts.end(), some.begin(), some.end());
  std::ranges::sort(counts, std::greater(), &ScoreCount::score);
  const double pictures =
      static_cast<double>(std::max<uint64_t>(1, backgrounds_.windowsBefore(backgrounds_.count()))) /
      windowsPerPicture;
  const Curve curve(counts, scenes_.size(), std::max(1, cvRound(pictures)));
  const CurvePoint usual = curve.atNeighbours(usualNeighbours);
  return {usual.recall, static_cast<double>(usual.falsePositives) / pictures, curve.meanRecall()};
}

double HeldOutCheck::recallOf(const FlatCascade& cascade, const Backend& backend,
                              const std::stop_token& stop) const {
  const std::vector<int> counts =
      windowsOnObjects(*backend.makeDetector(cascade), cascade.view().window, stop);
  return static_cast<double>(
             std::ranges::count_if(counts, [](int windows) { return windows > usualNeighbours; })) /
         static_cast<double>(counts.size());
}

std::vector<int> HeldOutCheck::windowsOnObjects(Detector& detector, Size window,
                                                const std::stop_token& stop) const {
  std::vector<int> counts(scenes_.size());
  tbb::parallel_for(size_t{0}, scenes_.size(), [&](size_t i) {
    throwIfStopped(stop);
    const auto& [pixels, object] = scenes_[i];
    for (const Detection& group : detectObjects(detector, {pixels[0], pixels.window()}, window, {}, 1)) {
      constexpr double leastOverlap = 0.4;
      if (overlap(group.box, object) >= leastOverlap) counts[i] = std::max(counts[i], group.windows);
    }
  });
  return counts;
}

}  // namespace cascade
