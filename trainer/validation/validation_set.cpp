#include "trainer/validation/validation_set.hpp"

namespace cascade {

ValidationSet::ValidationSet(const Dataset& truth, const Dataset& negatives, ReadRules rules) {
  rules.streamVideos = true;
  images_ = withBoxesJoined(readDataset(truth, Purpose::truth, rules));
  firstNegative_ = images_.entries.size();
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
  std::ranges::move(others.entries, std::back_inserter(images_.entries));
  std::ranges::move(others.annotationFiles, std::back_inserter(images_.annotationFiles));
  std::ranges::move(others.findings, std::back_inserter(images_.findings));
}

Findings ValidationSet::forEach(const Work& work, const std::stop_token& stop) const {
  Findings all = images_.findings;
  size_t objectCount = 0;
  const auto withTruth = [&](const Picture& picture) -> std::function<void()> {
    const ImageEntry& entry = images_.entries[picture.entry];
    if (picture.cutShort) return {};
    Findings findings;
    const Truth truth = truthOf(entry, picture.grey.size(), picture.entry >= firstNegative_, findings);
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
