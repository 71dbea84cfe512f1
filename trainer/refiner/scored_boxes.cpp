#include "trainer/refiner/scored_boxes.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "features/base/opencv_view.hpp"
#include "trainer/refiner/crop_pyramid.hpp"

namespace cascade {
namespace {

constexpr int windowBits = 36;
constexpr int64_t mostRankSteps = 1 << 26;

constexpr int bandCount = 64;
constexpr size_t boxesPerWord = 64;

/// Calls `visit` with the place in `Suppression::bands_` of each band of columns that the box touches, or of
/// rows.
void forBandsOf(const cv::Rect2d& box, bool ofRows, const auto& visit) {
  constexpr double bandsPerPixel = 1.0 / 16;
  const int first = cvFloor((ofRows ? box.y : box.x) * bandsPerPixel);
  const int last = cvFloor((ofRows ? box.br().y : box.br().x) * bandsPerPixel);
  for (int band = first; band <= last && band < first + bandCount; ++band)
    visit((band & (bandCount - 1)) + (ofRows ? bandCount : 0));
}

}  // namespace

RankedWindows::RankedWindows(const WholeDetector& model, WindowDetector& proposals, ImageView grey,
                             const PyramidOptions& pyramid)
    : plan_(detectionPlan(grey.size, model.proposals.params.features.window, pyramid)),
      picture_({}, asCvSize(grey.size)),
      margin_(model.margin) {
  const float mark = passMark(model.proposals.stages.back().threshold);
  const std::vector<WindowHit> hits = proposals.detect(grey, plan_, Detail::hits).hits;
  keys_.resize(hits.size());
  std::ranges::transform(hits, keys_.begin(), [&](const WindowHit& hit) {
    // The leaves are whole steps, so rounding gives exactly the sum that OpenCV has.
    const int64_t steps =
        std::clamp<int64_t>(cvRound((mark + hit.margin) / rankStep), -mostRankSteps, mostRankSteps);
    return (mostRankSteps - steps) << windowBits | plan_.levels[hit.level].numberOf(hit.column, hit.row);
  });
  thread_local const hwy::Sorter sort;
  sort(keys_.data(), keys_.size(), hwy::SortAscending());
}

ScoredBox RankedWindows::operator[](size_t rank) const {
  const uint64_t key = keys_[rank];
  // OpenCV clips its windows too.
  const cv::Rect window = asCvRect(plan_.boxOf(key & ((uint64_t{1} << windowBits) - 1))) & picture_;
  return {scaledAboutCentre(window, 1 / margin_),
          static_cast<double>(mostRankSteps - static_cast<int64_t>(key >> windowBits)) * rankStep};
}

bool Suppression::isHidden(const cv::Rect2d& box) const {
  for (size_t word = 0; word < bands_.size(); ++word) {
    uint64_t beside = 0;
    uint64_t above = 0;
    forBandsOf(box, true, [&](int band) { beside |= bands_[word][band]; });
    forBandsOf(box, false, [&](int band) { above |= bands_[word][band]; });
    for (uint64_t near = beside & above; near != 0; near &= near - 1) {
      if (overlapOfBoxes(kept_[word * boxesPerWord + std::countr_zero(near)], box) > mostOverlap_)
        return true;
    }
  }
  return false;
}

void Suppression::keep(const cv::Rect2d& box) {
  const size_t bit = kept_.size() % boxesPerWord;
  if (bit == 0) bands_.emplace_back();
  for (const bool ofRows : {false, true})
    forBandsOf(box, ofRows, [&](int band) { bands_.back()[band] |= uint64_t{1} << bit; });
  kept_.push_back(box);
}

std::vector<ScoredBox> Suppression::take(size_t count) {
  std::vector<ScoredBox> taken;
  while (next_ < count_ && taken.size() < count) {
    const ScoredBox candidate = boxAt_(next_++);
    if (isHidden(candidate.box)) continue;
    keep(candidate.box);
    taken.push_back(candidate);
  }
  return taken;
}

std::vector<ScoredBox> suppressed(std::vector<ScoredBox> boxes, double mostOverlap) {
  std::ranges::stable_sort(boxes, std::greater(), &ScoredBox::score);
  return Suppression(boxes, mostOverlap).take(boxes.size());
}

}  // namespace cascade
