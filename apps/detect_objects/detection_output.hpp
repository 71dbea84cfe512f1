#pragma once

#include <span>

#include "samples/dataset/picture_stream.hpp"
#include "trainer/interface/results.hpp"

namespace cascade {

/// Something that detect-objects writes. Its constructor refuses what can be refused before the work.
class DetectionOutput {
 public:
  virtual ~DetectionOutput() = default;

  /// Runs on many threads. What it returns, if anything, is called for one picture at a time, in their order.
  virtual std::function<void()> take(const Picture& picture, std::span<const Detection> detections) = 0;
  virtual void finish() {}
};

}  // namespace cascade
