#pragma once

// Flags' values. CLI11's own conversions would read 010 as octal, where OpenCV's tools read ten.

#include <fmt/ranges.h>

#include <string>

#include "apps/common/option_words.hpp"
#include "features/base/errors.hpp"
#include "features/base/geometry.hpp"
#include "features/base/text.hpp"
#include "trainer/backend/memory_limit.hpp"

namespace cascade {

double parseNumber(const std::string& flag, const std::string& text);

/// Scripts that compute a count often pass a fraction, which is cut off with a warning.
int parseInteger(const std::string& flag, const std::string& text, Warnings& warnings);

/// Any whole number from 0 that fits 64 bits.
uint64_t parseSeed(const std::string& flag, const std::string& text);

/// Takes 30x40, 30,40 or, for a square, 30.
Size parseSize(const std::string& flag, const std::string& text);

/// Takes 4G, 1.5 GiB, 512M, a bare number of MiB, or 25%.
MemoryLimit parseMemory(const std::string& flag, const std::string& text);

template <class Names>
size_t parseName(const std::string& flag, const std::string& text, const Names& names, Warnings& warnings) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (lowerCase(names[i]) != lowerCase(trimmed(text))) continue;
    if (names[i] != text) {
      warnings.push_back(
          fmt::format("reading {0} {1} as {0} {2}; OpenCV's tool ignored or refused it for its spelling",
                      flag, trimmed(text), names[i]));
    }
    return i;
  }
  throw UsageError("{} cannot be \"{}\"; it takes {}", flag, text, fmt::join(names, ", "));
}

}  // namespace cascade
