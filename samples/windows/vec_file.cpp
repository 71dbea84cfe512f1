#include "samples/windows/vec_file.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>

#include "features/base/errors.hpp"
#include "features/cascade/integral.hpp"
#include "samples/windows/window_choice.hpp"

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

void widenPixels(const uint8_t* pixels, size_t count, char* target) {
  for (size_t i = 0; i < count; ++i) {
    const uint16_t wide = pixels[i];
    std::memcpy(target + 2 * i, &wide, sizeof wide);
  }
}

}  // namespace

WindowSet readVecRows(const std::filesystem::path& path, const Log& log) {
  const std::string bytes = readFile(path, mostVecBytes);
  if (bytes.empty()) return {};
  VecHeader header;
  if (bytes.size() >= sizeof header) std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
  if (header.count < 0 || header.area <= 0 || static_cast<size_t>(header.area) > 16 * maxWindowArea) {
    throw Error("{} is not a .vec file: it does not start with a sample count and size", path.string());
  }
  const size_t area = header.area;
  const size_t claimed = header.count;
  const size_t present = (bytes.size() - sizeof header) / recordBytes(area);
  WindowSet samples({header.area, 1}, std::min(claimed, present));
  if (claimed != present)
    log.warn("{} claims {} samples and holds {}; using {}", path.string(), claimed, present, samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const char* record = bytes.data() + sizeof header + i * recordBytes(area);
    uint8_t* pixels = samples[i];
    size_t strayHighBytes = 0;
    for (size_t pixel = 0; pixel < area; ++pixel) {
      pixels[pixel] = record[1 + 2 * pixel];
      const auto high = static_cast<uint8_t>(record[2 + 2 * pixel]);
      strayHighBytes += high != 0 && high != 255 ? 1 : 0;
    }
    if (4 * strayHighBytes > area) {
      throw Error(
          "{} is damaged from sample {} on: its values are not 8-bit pixels. Was it copied as text, or "
          "joined with cat?",
          path.string(), i + 1);
    }
  }
  return samples;
}

WindowSet shapedAs(WindowSet rows, Size window, const std::filesystem::path& path, const Log& log) {
  if (rows.size() == 0) throw Error("{} has no samples", path.string());
  const size_t area = rows.window().area();
  if (area != window.area()) {
    std::vector<std::string> shapes;
    for (const Size shape : shapesWithArea(area))
      shapes.push_back(fmt::format("{}x{}", shape.width, shape.height));
    throw Error("{} holds samples of {} pixels, but `width` {} `height` {} makes {}{}{}", path.string(), area,
                window.width, window.height, window.area(),
                shapes.empty() ? "" : ". Sizes that fit: ", fmt::join(shapes, ", "));
  }
  rows.reshape(window);
  if (seemsSwapped(rows)) {
    log.warn(
        "`width` {0} and `height` {1} seem to be swapped: the rows of {2} line up better with `width` {1} "
        "`height` {0}",
        window.width, window.height, path.string());
  }
  return rows;
}

void requireFitsVec(size_t count, Size window) {
  const size_t most = (mostVecBytes - sizeof(VecHeader)) / recordBytes(window.area());
  if (count > most)
    throw UsageError("{} samples are too many: a .vec holds {} of this size, in {} MiB", count, most,
                     mostVecBytes >> 20);
}

void writeVec(const OutputFile& file, const WindowSet& samples) {
  requireFitsVec(samples.size(), samples.window());
  const size_t area = samples.window().area();
  const VecHeader header{static_cast<int32_t>(samples.size()), static_cast<int32_t>(area)};
  const size_t samplesAtOnce = divideUp<size_t>(1 << 18, recordBytes(area));
  std::string piece;
  size_t next = 0;
  bool started = false;
  file.write([&]() -> std::string_view {
    if (!std::exchange(started, true)) return {reinterpret_cast<const char*>(&header), sizeof header};
    piece.resize(std::min(samplesAtOnce, samples.size() - next) * recordBytes(area));
    for (size_t at = 0; at < piece.size(); at += recordBytes(area))
      widenPixels(samples[next++], area, &piece[at + 1]);
    return piece;
  });
}

}  // namespace cascade
