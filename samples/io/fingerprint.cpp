#include "samples/io/fingerprint.hpp"

#include <xxhash.h>

#include <fmt/format.h>
#include <fstream>

namespace cascade {

uint64_t hashBytes(std::span<const std::byte> bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

uint64_t hashOfFile(const std::filesystem::path& file) {
  uint64_t hash = 0;
  std::ifstream stream(file, std::ios::binary);
  for (std::string piece(1 << 16, 0); stream.read(piece.data(), std::ssize(piece)).gcount() > 0;)
    hash = hashBytes(std::as_bytes(std::span(piece).first(stream.gcount())), hash);
  return hash;
}

bool haveSameBytes(const std::filesystem::path& first, const std::filesystem::path& second) {
  return std::filesystem::file_size(first) == std::filesystem::file_size(second) &&
         hashOfFile(first) == hashOfFile(second);
}

std::string inHex(uint64_t hash) { return fmt::format("{:016x}", hash); }
std::string hashOfText(std::string_view text) { return inHex(hashBytes(std::as_bytes(std::span(text)))); }

}  // namespace cascade
