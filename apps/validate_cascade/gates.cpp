#include "apps/validate_cascade/gates.hpp"

#include <fmt/format.h>

namespace cascade {

std::vector<std::string> failedGates(const ValidationResults& validation, const Gates& gates) {
  if (!gates.leastRecall && !gates.mostFalsePerImage && !gates.lastIsBaseline) return {};
  std::vector<std::string> failures;
  if (const size_t count = validation.unreadable().size(); count > 0)
    failures.push_back(fmt::format(
        "{} of the files could not be read, so the figures are not those of the whole set", count));
  const size_t gated = validation.models.size() - (gates.lastIsBaseline ? 1 : 0);
  for (size_t i = 0; i < gated; ++i) {
    const std::string& name = validation.models[i].model.name;
    const CurvePoint point = validation.models[i].curve.atNeighbours(validation.options.minNeighbours);
    if (gates.leastRecall && point.recall < *gates.leastRecall)
      failures.push_back(fmt::format("{} has a recall of {:g}, below --min-recall {}", name, point.recall,
                                     *gates.leastRecall));
    if (gates.mostFalsePerImage && point.falsePerImage > *gates.mostFalsePerImage) {
      failures.push_back(fmt::format("{} has {:g} false positives per image, above --max-false-positives {}",
                                     name, point.falsePerImage, *gates.mostFalsePerImage));
    }
  }
  for (const auto& [first, second, difference, interval] : validation.comparisons) {
    if (second != gated || interval.high >= 0) continue;
    failures.push_back(fmt::format("{} is worse than {}: its average precision is {:.3f} lower",
                                   validation.models[first].model.name, validation.models[second].model.name,
                                   -difference));
  }
  return failures;
}

}  // namespace cascade
