#include "trainer/resume.hpp"

#include <spdlog/spdlog.h>

#include "trainer/model/names.hpp"

namespace cascade {
namespace {

std::vector<std::pair<std::string, std::string>> asFlags(const ModelParams& params) {
  const auto& [features, boosting] = params;
  return {{"-featureType", nameOf(features.type)},
          {"-w", fmt::to_string(features.window.width)},
          {"-h", fmt::to_string(features.window.height)},
          {"-mode", nameOf(features.mode)},
          {"-bt", nameOf(boosting.type)},
          {"-minHitRate", fmt::to_string(boosting.minHitRate)},
          {"-maxFalseAlarmRate", fmt::to_string(boosting.maxFalseAlarmRate)},
          {"-weightTrimRate", fmt::to_string(static_cast<float>(boosting.weightTrimRate))},
          {"-maxDepth", fmt::to_string(boosting.maxDepth)},
          {"-maxWeakCount", fmt::to_string(boosting.maxWeakCount)}};
}

void reportChange(std::string_view what, Fingerprint before, Fingerprint now) {
  if (before == now) return;
  const std::string how = before.count == now.count
                              ? fmt::format("still {}, but other pixels or another order", now.count)
                              : fmt::format("{} before, {} now", before.count, now.count);
  spdlog::warn("the {} changed since the last stage was trained ({}); going on with the new ones", what, how);
}

void reportChange(std::string_view flag, int before, int now) {
  if (before != now)
    spdlog::warn("{} changed from {} to {} since the last stage was trained; going on", flag, before, now);
}

}  // namespace

void reportOverriddenFlags(const TrainOptions& options, const ModelParams& saved) {
  const auto asked = asFlags(options.params);
  const auto used = asFlags(saved);
  for (size_t i = 0; i < asked.size(); ++i) {
    const auto& [flag, value] = asked[i];
    const bool unused = flag == "-mode" && saved.features.type != FeatureType::haar;
    if (unused || !options.givenFlags.contains(flag) || value == used[i].second) continue;
    spdlog::warn(
        "{0} {1} is ignored: {2} was started with {0} {3}. Use --restart, or another -data folder, to change "
        "it",
        flag, value, options.folder.string(), used[i].second);
  }
}

void reportChangedInputs(const Checkpoint& before, const Checkpoint& now) {
  reportChange("positive samples", before.positives, now.positives);
  reportChange("background images", before.backgrounds, now.backgrounds);
  reportChange("-numPos", before.positiveCount, now.positiveCount);
  reportChange("-numNeg", before.negativeCount, now.negativeCount);
}

StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds) {
  if (before.backgrounds == backgrounds) return before.nextDraw;
  return {before.nextDraw.visit / before.backgrounds.count * backgrounds.count, 0};
}

}  // namespace cascade
