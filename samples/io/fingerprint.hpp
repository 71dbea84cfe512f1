#pragma once

#include <cstdint>
#include <span>

namespace cascade {

/// XXH3, 64 bits. Checkpoints store these, so the function must never change.
uint64_t hashBytes(std::span<const std::byte> bytes, uint64_t seed = 0);

/// Tells whether a set of samples or images is the one seen before. It covers pixels and order, not names.
struct Fingerprint {
  uint64_t count = 0;
  uint64_t hash = 0;

  bool operator==(const Fingerprint&) const = default;
};

}  // namespace cascade
