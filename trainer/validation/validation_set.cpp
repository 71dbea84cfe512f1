#include "trainer/validation/validation_set.hpp"

#include <fmt/ranges.h>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"

namespace cascade {

std::vector<std::string> labelsInUse(const ImageSet& set) {
  std::map<std::string, std::string> spellings;
  for (const ImageEntry& entry : set.entries) {
    for (const Annotation& object : entry.objects) {
      if (!object.ignored && !object.label.empty())
        spellings.try_emplace(lowerCase(object.label), object.label);
    }
  }
  std::vector<std::string> labels;
  labels.reserve(spellings.size());
  for (const auto& [key, label] : spellings) labels.push_back(label);
  return labels;
}

std::string listOfLabels(const std::vector<std::string>& labels) {
  return shortened(fmt::to_string(fmt::join(labels, ", ")));
}

ValidationSet::ValidationSet(const Dataset& truth, const Dataset& negatives, ReadRules rules)
    : chosen_(truth.reading.classes) {
  rules.streamVideos = true;
  images_ = withBoxesJoined(readDataset(truth, Purpose::truth, rules));
  firstNegative_ = images_.entries.size();
  labels_ = labelsInUse(images_);
  const auto isWhole = [](const ImageEntry& entry) {
    return !entry.annotated && (isFile(entry.file) || entry.frame.owner);
  };
  if (const auto count = std::ranges::count_if(images_.entries, isWhole); count > 0) {
    rules.log.warn(
        "{} of the inputs to validate on have no annotation, so each image or frame is taken whole as one "
        "object",
        count);
  }
  if (negatives.empty()) return;
  ImageSet others = withBoxesJoined(readDataset(negatives, Purpose::backgrounds, rules));
  images_.form += "; negatives: " + others.form;
  for (ImageEntry& entry : others.entries) entry.id.clear();  // results count by the truth's ids
  std::ranges::move(others.entries, std::back_inserter(images_.entries));
  std::ranges::move(others.annotationFiles, std::back_inserter(images_.annotationFiles));
  std::ranges::move(others.findings, std::back_inserter(images_.findings));
}

void ValidationSet::tellApart(std::vector<std::string> classes) {
  classes_ = std::move(classes);
  const auto truth = std::span(images_.entries).first(firstNegative_);
  // A crowd excuses only boxes of its own class, even if that has no other object.
  for (const ImageEntry& entry : chosen_.empty() ? truth : truth.first(0)) {
    for (const Annotation& object : entry.objects) {
      if (object.ignored && !object.label.empty() && placeOfLabel(classes_, object.label) < 0)
        classes_.push_back(object.label);
    }
  }
  if (classes_.size() < 2) return;
  const auto lacksLabel = [](const Annotation& object) { return object.label.empty() && !object.ignored; };
  for (const ImageEntry& entry : truth) {
    if (entry.annotated ? std::ranges::any_of(entry.objects, lacksLabel) : !entry.file.empty()) {
      throw UsageError(
          "{} has an object without a label, so it belongs to none of the classes. Label it, or choose one "
          "class with `classes`",
          entry.origin);
    }
  }
}

Findings ValidationSet::forEach(const Work& work, const std::stop_token& stop) const {
  Findings all = images_.findings;
  size_t objectCount = 0;
  const auto withTruth = [&](const Picture& picture) -> std::function<void()> {
    const ImageEntry& entry = images_.entries[picture.entry];
    if (picture.cutShort) return {};
    Findings findings;
    const Truth truth =
        truthOf(entry, picture.grey.size(), picture.entry >= firstNegative_, classes_, findings);
    return [&, findings, count = truth.objects.size(), finish = work(picture, truth)] {
      all.insert(all.end(), findings.begin(), findings.end());
      objectCount += count;
      finish();
    };
  };
  std::ranges::move(forEachPicture(images_, withTruth, stop), std::back_inserter(all));
  if (objectCount == 0) failWith(fmt::format("there is no object to validate on in {}", images_.form), all);
  return all;
}

}  // namespace cascade
