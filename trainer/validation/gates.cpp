#include "trainer/validation/validation.hpp"

namespace cascade {

std::vector<std::string> failedGates(const ValidationResults& validation, const ValidateOptions& gates) {
  if (!gates.minRecall && !gates.maxFalsePositives && gates.noWorseThan.empty()) return {};
  std::vector<std::string> failures;
  if (const size_t count = validation.unreadable().size(); count > 0)
    failures.push_back(fmt::format(
        "{} of the files could not be read, so the figures are not those of the whole set", count));
  const size_t gated = validation.models.size() - (gates.noWorseThan.empty() ? 0 : 1);
  for (size_t i = 0; i < gated; ++i) {
    const std::string& name = validation.models[i].contender.name;
    const CurvePoint point = validation.models[i].point();
    if (gates.minRecall && point.recall < *gates.minRecall)
      failures.push_back(fmt::format("{} has a recall of {:g}, below `min_recall` {}", name, point.recall,
                                     *gates.minRecall));
    if (gates.maxFalsePositives && point.falsePerImage > *gates.maxFalsePositives) {
      failures.push_back(fmt::format("{} has {:g} false positives per image, above `max_false_positives` {}",
                                     name, point.falsePerImage, *gates.maxFalsePositives));
    }
  }
  for (const auto& [first, second, difference, interval] : validation.comparisons) {
    if (second != gated || interval.high >= 0) continue;
    failures.push_back(fmt::format("{} is worse than {}: its average precision is {:.3f} lower",
                                   validation.models[first].contender.name,
                                   validation.models[second].contender.name, -difference));
  }
  return failures;
}

}  // namespace cascade
