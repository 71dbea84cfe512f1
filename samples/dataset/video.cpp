#include "samples/dataset/video.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "features/base/errors.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/video_file.hpp"

namespace cascade {
namespace {

File namelessFile() {
  std::string name = (std::filesystem::temp_directory_path() / "cascade-frames-XXXXXX").string();
  File file(fdopen(mkstemp(name.data()), "w+b"));
  if (!file) throw Error("cannot create {}: {}", name, std::strerror(errno));
  unlink(name.c_str());
  return file;
}

}  // namespace

VideoReader::VideoReader(const ImageEntry& video)
    : origin_(video.origin), step_(video.frameStep), decoder_(openVideo(video.file)) {}

cv::Mat VideoReader::next(Findings& findings) {
  while (decoder_->advance()) {
    if ((number_ + 1) % step_ != 0) {
      ++number_;
      continue;
    }
    cv::Mat frame = decoder_->frame();
    if (frame.empty()) break;
    ++number_;
    return frame;
  }
  const int64_t read = number_ + 1;
  if (read == 0) {
    findings.push_back({Flaw::unreadable, fmt::format("{} (damaged, or not a video)", origin_)});
  } else if (10 * read < 9 * decoder_->statedLength()) {
    findings.push_back(
        {Flaw::cutShort, fmt::format("{} ({} of {} frames)", origin_, read, decoder_->statedLength())});
  }
  return {};
}

std::vector<ImageEntry> readVideoFrames(const ImageEntry& video, Findings& findings) {
  VideoReader reader(video);
  const File spool = namelessFile();
  const auto noRoom = [&] {
    return Error("cannot keep the frames of {}: {}. Raise `frame_step`, or point TMPDIR to a larger disk",
                 video.origin, std::strerror(errno));
  };
  std::vector<ImageEntry> frames;
  size_t bytes = 0;
  for (cv::Mat colour = reader.next(findings); !colour.empty(); colour = reader.next(findings)) {
    const cv::Mat grey = asGrey(colour);
    if (std::fwrite(grey.data, grey.total(), 1, spool.get()) != 1) throw noRoom();
    const std::string origin = fmt::format("{}, frame {}", video.origin, reader.number());
    frames.push_back({.origin = origin, .file = video.file, .frame = {nullptr, asView(grey)}});
    bytes += grey.total();
  }
  if (frames.empty()) return frames;
  void* mapped = std::fflush(spool.get()) == 0
                     ? mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(spool.get()), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) throw noRoom();
  const std::shared_ptr<void> owner(mapped, [bytes](void* start) { munmap(start, bytes); });
  for (const auto* next = static_cast<const uint8_t*>(mapped); ImageEntry& entry : frames) {
    entry.frame = {owner, {next, entry.frame.view.size}};
    next += entry.frame.view.size.area();
  }
  return frames;
}

}  // namespace cascade
