#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "features/base/resize.hpp"
#include "samples/windows/scan_plan.hpp"
#include "trainer/model/flat_cascade.hpp"

namespace cascade {

struct ScanJob {
  uint32_t imageId = 0;  ///< the same number must always mean the same pixels, so that a device can keep them
  ImageView image;
  const ScanPlan* plan = nullptr;
};

struct ScanHit {
  uint32_t job = 0;
  uint32_t level = 0;
  int x = 0;
  int y = 0;

  auto operator<=>(const ScanHit&) const = default;
};

/// The sliding-window search of classic negative mining, on the CPU or a GPU, by opencv_traincascade's rules.
class Scanner {
 public:
  virtual ~Scanner() = default;

  /// The hits in any order, or nothing if there are more than `hitLimit`.
  virtual std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                                   size_t hitLimit, const std::stop_token& stop) = 0;
};

std::unique_ptr<Scanner> makeCpuScanner();

}  // namespace cascade
