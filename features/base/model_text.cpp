#include "features/base/model_text.hpp"

#include <zlib.h>

#include <cstring>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {

std::string readUnzippedStart(const std::filesystem::path& path, size_t count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  std::string bytes;
  std::string piece(std::min<size_t>(count, 1 << 14), 0);
  for (int length = 1; length > 0 && bytes.size() < count;) {
    length = gzread(file.get(), piece.data(), piece.size());
    int status = Z_OK;
    // It starts with the path.
    const char* reason = gzerror(file.get(), &status);
    if (status != Z_OK) throw Error("cannot read {}", reason);
    bytes.append(piece, 0, std::min<size_t>(length, count - bytes.size()));
  }
  return bytes;
}

std::string readModelText(const std::filesystem::path& path) {
  if (isFile(path)) requireSizeAtMost(path, mostXmlBytes);
  const size_t limit = isFile(path) ? mostXmlBytes : mostTextBytes;
  std::string text = readUnzippedStart(path, limit + 1);
  if (text.size() > limit)
    throw PastLimit("{} gives more than {} MiB, the limit for such a file", path.string(), limit >> 20);
  if (const std::string_view what = downloadInPlaceOfFile(text); !what.empty())
    throw Error("{} is {}", path.string(), what);
  return text;
}

}  // namespace cascade
