#pragma once

#include <utility>

#include "samples/fingerprint.hpp"
#include "samples/window_set.hpp"

namespace cascade {

/// Where a stage's positives come from.
class PositiveSource {
 public:
  virtual ~PositiveSource() = default;

  /// The samples on offer, in the order in which to try them. Valid until the next call.
  virtual const WindowSet& samplesFor(int stage) = 0;
  virtual Fingerprint fingerprint() const = 0;
};

/// The classic method's source: the same samples for every stage.
class FixedPositives final : public PositiveSource {
 public:
  explicit FixedPositives(WindowSet samples) : samples_(std::move(samples)) {}

  const WindowSet& samplesFor(int /*stage*/) override { return samples_; }
  Fingerprint fingerprint() const override {
    return {samples_.size(), hashBytes(std::as_bytes(samples_.pixels()))};
  }

 private:
  WindowSet samples_;
};

}  // namespace cascade
