#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace cascade {

/// XXH3, 64 bits. Checkpoints store these, so the function must never change.
uint64_t hashBytes(std::span<const std::byte> bytes, uint64_t seed = 0);
/// Of a file of any size. 0 if it cannot be read.
uint64_t hashOfFile(const std::filesystem::path& file);
bool haveSameBytes(const std::filesystem::path& first, const std::filesystem::path& second);

/// Tells whether a set of samples or images is the one seen before. It covers pixels and order, not names.
struct Fingerprint {
  uint64_t count = 0;
  uint64_t hash = 0;

  bool operator==(const Fingerprint&) const = default;
};

/// As records store it.
std::string inHex(uint64_t hash);
std::string hashOfText(std::string_view text);

}  // namespace cascade
