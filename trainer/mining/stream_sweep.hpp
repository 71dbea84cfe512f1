#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "samples/windows/image_store.hpp"
#include "samples/windows/negative_stream.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// Scans a stretch of the negative stream image by image, and puts what it finds back into stream order.
struct StreamSweep {
  const NegativeStream& stream;
  const ImageStore& images;
  Scanner& scanner;
  const FlatCascade& cascade;
  std::stop_token stop;
  /// Told how many draws of the stream each batch stood for.
  std::function<void(uint64_t)> onScanned;

  /// The accepted windows of at most a cycle of visits, in order, or nothing if there are more than `limit`.
  std::optional<std::vector<StreamPosition>> run(uint64_t firstVisit, uint64_t visitCount,
                                                 size_t limit) const;
};

}  // namespace cascade
