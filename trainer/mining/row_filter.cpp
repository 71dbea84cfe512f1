#include "trainer/mining/row_filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/mining/row_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trainer/model/stage_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

int laneCount() { return lanes::count(); }

template <class Features>
HWY_INLINE void filterWith(const PlacedView& cascade, const uint32_t* row, const RowColumns& columns,
                           std::vector<int>& kept) {
  for (size_t v = 0; v < columns.vectorStarts.size(); ++v) {
    const int x = columns.vectorStarts[v];
    const Features features(cascade, row + x);
    uint32_t alive = lanes::passingFrom(0, features, cascade, columns.wanted[v]);
    for (; alive != 0; alive &= alive - 1) kept.push_back(x + __builtin_ctz(alive));
  }
}

void filterLanes(const PlacedView& cascade, const uint32_t* row, const RowColumns& columns,
                 std::vector<int>& kept) {
  if (cascade.type == FeatureType::lbp) return filterWith<lanes::Lbp>(cascade, row, columns, kept);
  filterWith<lanes::Haar<TrainingRules>>(cascade, row, columns, kept);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(filterLanes);
HWY_EXPORT(laneCount);

void selectColumns(const std::vector<int>& positions, RowColumns& columns) {
  const int lanes = HWY_DYNAMIC_DISPATCH(laneCount)();
  columns.vectorStarts.clear();
  columns.wanted.clear();
  for (const int x : positions) {
    if (columns.vectorStarts.empty() || x >= columns.vectorStarts.back() + lanes) {
      columns.vectorStarts.push_back(x);
      columns.wanted.push_back(0);
    }
    columns.wanted.back() |= 1U << (x - columns.vectorStarts.back());
  }
}

void filterRow(const PlacedView& cascade, const uint32_t* row, const RowColumns& columns,
               std::vector<int>& kept) {
  HWY_DYNAMIC_DISPATCH(filterLanes)(cascade, row, columns, kept);
}

}  // namespace cascade
#endif
