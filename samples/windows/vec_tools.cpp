#include "samples/windows/vec_file.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>

#include "features/base/errors.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

namespace fs = std::filesystem;

WindowSet mergeVecs(const std::vector<fs::path>& paths, const fs::path& output, int seed, const Log& log) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    if (!isFolder(path)) {
      files.push_back(path);
      continue;
    }
    for (const FileTree tree(path); const fs::path& file : tree.others()) {
      if (hasExtension(file, ".vec") && (!isThere(output) || !fs::equivalent(file, output)))
        files.push_back(file);
    }
  }
  WindowSet all;
  fs::path first;
  std::vector<fs::path> empty;
  for (const fs::path& file : files) {
    const WindowSet rows = readVecRows(file, log);
    if (rows.size() == 0) {
      empty.push_back(file);
    } else if (first.empty()) {
      first = file;
      all = rows;
    } else if (rows.window() == all.window()) {
      requireFitsVec(all.size() + rows.size(), all.window());
      all.append(rows);
    } else {
      throw Error("{} holds samples of {} pixels, but {} of {}", file.string(), rows.window().area(),
                  first.string(), all.window().area());
    }
  }
  if (first.empty())
    throw Error("there is nothing to merge: {} .vec files were found, and none has a sample", files.size());
  if (!empty.empty())
    log.warn("skipping {} empty .vec files, such as {}", empty.size(), empty.front().string());

  cv::RNG random(seed);
  for (size_t i = all.size() - 1; i > 0; --i) {
    const size_t other = random.next() % (i + 1);
    if (other != i) std::swap_ranges(all[i], all[i + 1], all[other]);
  }
  return all;
}

void unpackSamples(const WindowSet& samples, const fs::path& folder) {
  const size_t digits = std::max<size_t>(4, std::to_string(samples.size()).size());
  const auto fileOf = [&](size_t i) { return folder / fmt::format("{:0{}}.png", i + 1, digits); };
  for (size_t i = 0; i < samples.size(); ++i) {
    if (isThere(fileOf(i)))
      throw Error("{} is there already; unpack into an empty folder", fileOf(i).string());
  }
  makeWritableFolder(folder);
  try {
    tbb::parallel_for(size_t{0}, samples.size(), [&](size_t i) {
      writeImage({fileOf(i), outputs::madePicture}, asMat({samples[i], samples.window()}));
    });
  } catch (...) {
    for (size_t i = 0; i < samples.size(); ++i) std::remove(fileOf(i).c_str());
    throw;
  }
}

}  // namespace cascade
