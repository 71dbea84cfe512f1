#pragma once

#include <functional>

#include "samples/windows/image_store.hpp"
#include "samples/windows/negative_stream.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// Finds the windows that a cascade accepts in a stretch of the negative stream. A sweep goes image by image,
/// so that all visits to an image share its pyramid levels, and then sorts the hits back into stream order.
struct StreamSweep {
  const NegativeStream& stream;
  const ImageStore& images;
  Scanner& scanner;
  const FlatCascade& cascade;
  std::stop_token stop;
  /// Called after each batch, with the number of the stream's windows that the batch covered.
  std::function<void(uint64_t)> onScanned;

  /// The accepted windows of at most a cycle of visits, in order, or nothing if there are more than `limit`.
  std::optional<std::vector<StreamPosition>> run(uint64_t firstVisit, uint64_t visitCount,
                                                 size_t limit) const;
};

}  // namespace cascade
