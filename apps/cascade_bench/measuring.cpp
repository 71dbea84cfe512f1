#include "apps/cascade_bench/measuring.hpp"

#include <fmt/ranges.h>

#include "apps/common/program.hpp"
#include "samples/dataset/video.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

std::string programBeside(const std::string& name) {
  return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / name).string();
}

cv::Mat firstFrameOf(const std::string& picture) {
  Findings findings;
  const ImageEntry entry{picture, picture};
  cv::Mat first = kindOf(picture) == FileKind::video ? VideoReader(entry).next(findings)
                                                     : decodeEntry(entry, findings, Channels::asStored);
  if (first.empty()) failWith("there is no frame", findings);
  return first;
}

RunTimes::RunTimes(const std::function<void()>& work, Seconds duration, size_t mostRuns, size_t fewestRuns) {
  // The first run learns how much memory it needs, and the second takes it in one piece.
  work();
  work();
  for (const Stopwatch all; count() < fewestRuns || (all.elapsed() < duration && count() < mostRuns);) {
    const Stopwatch one;
    work();
    times_.push_back(1000 * one.elapsed().count());
  }
  std::ranges::sort(times_);
}

void printTableHead(const std::vector<std::string>& columns) {
  printNow(fmt::format("| {} |\n|{}|\n", fmt::join(columns, " | "),
                       fmt::join(std::vector<std::string>(columns.size(), "---"), "|")));
}

}  // namespace cascade
