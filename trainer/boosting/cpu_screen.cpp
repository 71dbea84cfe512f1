#include "trainer/boosting/feature_screen.hpp"

#include <sys/mman.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/processor.hpp"
#include "trainer/boosting/group_bounds.hpp"

namespace cascade {
namespace {

/// A buffer that is mapped without being filled, in huge pages where the system allows: faulting in a
/// gigabyte of small pages takes longer than writing it.
class LargeBuffer {
 public:
  uint8_t* data() const { return bytes_.get(); }

  void reserve(size_t size) {
    if (size <= bytes_.get_deleter().size) return;
    bytes_ = {};
    void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw Error("out of memory: the features need {} MiB", size >> 20);
    madvise(mapped, size, MADV_HUGEPAGE);
    bytes_ = {static_cast<uint8_t*>(mapped), Unmap{size}};
  }

 private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t* bytes) const { munmap(bytes, size); }
  };

  std::unique_ptr<uint8_t, Unmap> bytes_;
};

/// Bounds the gains of groups of features, on any number of threads. A Haar feature gets a histogram only if
/// its coarse bound reaches the best estimated gain so far, so the favourite always gets one.
class Survey {
 public:
  /// `going` is the coarse survey of the groups that keep their sums.
  Survey(const SampleTables& tables, const ScreenWeights& weights, CoarseSurvey& going)
      : type_(tables.pool().params().type), weights_(weights), going_(going) {
    if (type_ != FeatureType::haar) return;
    going.moveTo(weights, blankRow(tables));
    fresh_.moveTo(weights, blankRow(tables));
  }

  /// Writes the gains of the group's first `count` features, and returns the best estimate among them.
  float lookAt(const uint8_t* group, size_t count, EdgeSums* kept, GainRange* gains) {
    uint64_t wanted = ~uint64_t{0} >> (featuresPerGroup - count);
    if (type_ == FeatureType::haar) {
      float bounds[featuresPerGroup];
      if (kept != nullptr) {
        coarseBounds(group, going_, *kept, bounds);
      } else {
        EdgeSums sums;
        coarseBounds(group, fresh_, sums, bounds);
      }
      const float least =
          best_.load(std::memory_order_relaxed) - static_cast<float>(gainMargin(weights_.rows.size()));
      for (size_t i = 0; i < count; ++i) {
        gains[i] = {0, bounds[i]};
        if (bounds[i] < least) wanted &= ~(uint64_t{1} << i);
      }
    }
    groupGains(type_, group, wanted, weights_, gains);
    const float likely = std::ranges::max(std::span(gains, count), {}, &GainRange::likely).likely;
    for (float best = best_; best < likely && !best_.compare_exchange_weak(best, likely);) {
    }
    return likely;
  }

 private:
  FeatureType type_;
  const ScreenWeights& weights_;
  const CoarseSurvey& going_;
  CoarseSurvey fresh_;
  std::atomic<float> best_ = 0;
};

class CpuScreen final : public FeatureScreen {
 public:
  explicit CpuScreen(size_t budgetBytes) : budgetBytes_(budgetBytes) {}

  void limitHostMemory(size_t bytes) override { budgetBytes_ = std::min(budgetBytes_, bytes); }

  void load(const SampleTables& tables, const std::stop_token& stop) override {
    tables_ = &tables;
    const size_t groups = divideUp(tables.featureCount(), featuresPerGroup);
    gains_.resize(groups * featuresPerGroup);
    bestOfGroup_.resize(groups);
    const bool keepsSums = tables.pool().params().type == FeatureType::haar && tables.chosen().empty();
    keptGroups_ = std::min(groups, budgetBytes_ / (groupBytes(tables) + (keepsSums ? sizeof(EdgeSums) : 0)));
    sums_.resize(keepsSums ? keptGroups_ : 0);
    coarse_ = {};
    codes_.reserve(keptGroups_ * groupBytes(tables));
    // Encoding many groups together fetches each block of samples less often.
    const size_t atOnce = std::clamp<size_t>(keptGroups_ / (16 * allowedThreads()), 1, 32);
    tbb::parallel_for(size_t{0}, keptGroups_, atOnce, [&](size_t first) {
      throwIfStopped(stop);
      encode(first, std::min(first + atOnce, keptGroups_), codes_.data() + first * groupBytes(tables));
    });
  }

  int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) override {
    const size_t first = range.first / featuresPerGroup;
    const size_t end = divideUp(std::min(range.end, tables_->featureCount()), featuresPerGroup);
    const std::vector<Groups> turns = turnsFor(first, end);
    // The sums are of use next time only if all of them are brought up to date.
    CoarseSurvey going = std::exchange(coarse_, {});
    Survey survey(*tables_, weights, going);
    std::atomic<size_t> next = 0;
    tbb::parallel_for(size_t{0}, turns.size(), [&](size_t) {
      throwIfStopped(stop);
      const Groups groups = turns[next++];
      const uint8_t* codes = codesOf(groups);
      for (size_t group = groups.first; group < groups.end; ++group, codes += groupBytes(*tables_)) {
        bestOfGroup_[group] =
            survey.lookAt(codes, featuresIn(group, group + 1), group < sums_.size() ? &sums_[group] : nullptr,
                          gainsOf(group).data());
      }
    });
    if (first == 0 && end == bestOfGroup_.size()) coarse_ = std::move(going);
    const size_t group =
        &*std::ranges::max_element(std::span(bestOfGroup_).first(end).subspan(first)) - bestOfGroup_.data();
    return static_cast<int32_t>(&*std::ranges::max_element(gainsOf(group), {}, &GainRange::likely) -
                                gains_.data());
  }

  std::vector<FeatureBound> shortlist(float floor) override {
    std::vector<FeatureBound> listed;
    for (int32_t i = 0, count = static_cast<int32_t>(tables_->featureCount()); i < count; ++i) {
      if (gains_[i].bound >= floor) listed.push_back({i, gains_[i].bound});
    }
    return listed;
  }

 private:
  struct Groups {
    size_t first = 0;
    size_t end = 0;
  };

  size_t featuresIn(size_t firstGroup, size_t endGroup) const {
    return std::min(endGroup * featuresPerGroup, tables_->featureCount()) - firstGroup * featuresPerGroup;
  }
  std::span<GainRange> gainsOf(size_t group) {
    return std::span(gains_).subspan(group * featuresPerGroup, featuresIn(group, group + 1));
  }

  /// Divides the groups into tasks. The last survey's best come first, so that the gain to beat is soon high.
  std::vector<Groups> turnsFor(size_t first, size_t end) const {
    constexpr size_t encodedAtOnce = FeatureRange::granule / featuresPerGroup;
    std::vector<Groups> turns;
    for (size_t group = first; group < end; group = turns.back().end)
      turns.push_back({group, std::min(end, group + (group < keptGroups_ ? 1 : encodedAtOnce))});
    std::ranges::stable_sort(turns, std::greater(),
                             [&](Groups groups) { return bestOfGroup_[groups.first]; });
    return turns;
  }

  const uint8_t* codesOf(Groups groups) {
    if (groups.first < keptGroups_) return codes_.data() + groups.first * groupBytes(*tables_);
    LargeBuffer& scratch = scratch_.local();
    scratch.reserve((groups.end - groups.first) * groupBytes(*tables_));
    encode(groups.first, groups.end, scratch.data());
    return scratch.data();
  }

  void encode(size_t firstGroup, size_t endGroup, uint8_t* codes) const {
    encodeGroups(*tables_, firstGroup * featuresPerGroup, featuresIn(firstGroup, endGroup), codes);
  }

  size_t budgetBytes_;
  const SampleTables* tables_ = nullptr;
  size_t keptGroups_ = 0;
  LargeBuffer codes_;
  tbb::enumerable_thread_specific<LargeBuffer> scratch_;
  CoarseSurvey coarse_;
  std::vector<EdgeSums> sums_;
  std::vector<GainRange> gains_;
  std::vector<float> bestOfGroup_;  ///< the best estimated gain, in the last survey of that group
};

}  // namespace

std::unique_ptr<FeatureScreen> makeCpuScreen(size_t budgetBytes) {
  return std::make_unique<CpuScreen>(budgetBytes);
}

}  // namespace cascade
