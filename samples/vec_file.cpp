#include "samples/vec_file.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <bit>
#include <cstring>

#include "features/integral.hpp"
#include "samples/errors.hpp"
#include "samples/files.hpp"

namespace cascade {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Followed, for each sample, by one unused byte and 16 bits a pixel.
struct VecHeader {
  int32_t count = 0;
  int32_t area = 0;
  int32_t unused = 0;
};

size_t recordBytes(size_t area) { return 1 + 2 * area; }

std::string shapesWithArea(int area) {
  constexpr int longestAspect = 8;
  std::vector<std::string> shapes;
  for (int width = 1; width <= area; ++width) {
    const int height = area / width;
    if (width * height == area && width <= longestAspect * height && height <= longestAspect * width) {
      shapes.push_back(fmt::format("{}x{}", width, height));
    }
  }
  return shapes.empty() ? "" : fmt::format(". Sizes that fit: {}", fmt::join(shapes, ", "));
}

}  // namespace

WindowSet readVec(const std::filesystem::path& path, Size window) {
  const std::string bytes = readFile(path);
  VecHeader header;
  if (bytes.size() >= sizeof header) std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
  if (header.count < 0 || header.area <= 0 || static_cast<size_t>(header.area) > 16 * maxWindowArea) {
    throw Error("{} is not a .vec file: it does not start with a sample count and size", path.string());
  }
  if (static_cast<size_t>(header.area) != window.area()) {
    throw Error("{} holds samples of {} pixels, but -w {} -h {} makes {}{}", path.string(), header.area,
                window.width, window.height, window.area(), shapesWithArea(header.area));
  }

  const size_t claimed = header.count;
  const size_t present = (bytes.size() - sizeof header) / recordBytes(window.area());
  const size_t count = std::min(claimed, present);
  if (count == 0)
    throw Error("{} has no samples: its header claims {} and it holds {}", path.string(), claimed, present);
  if (claimed != present)
    spdlog::warn("{} claims {} samples and holds {}; using {}", path.string(), claimed, present, count);

  WindowSet samples(window, count);
  for (size_t i = 0; i < count; ++i) {
    const char* record = bytes.data() + sizeof header + i * recordBytes(window.area());
    uint8_t* pixels = samples[i];
    for (size_t pixel = 0; pixel < window.area(); ++pixel) pixels[pixel] = record[1 + 2 * pixel];
  }
  return samples;
}

void writeVec(const std::filesystem::path& path, const WindowSet& samples) {
  const size_t area = samples.window().area();
  const VecHeader header{static_cast<int32_t>(samples.size()), static_cast<int32_t>(area)};
  std::string bytes(sizeof header + samples.size() * recordBytes(area), '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  for (size_t i = 0; i < samples.size(); ++i) {
    char* record = bytes.data() + sizeof header + i * recordBytes(area);
    for (size_t pixel = 0; pixel < area; ++pixel)
      record[1 + 2 * pixel] = static_cast<char>(samples[i][pixel]);
  }
  writeFileAtomically(path, bytes);
}

}  // namespace cascade
