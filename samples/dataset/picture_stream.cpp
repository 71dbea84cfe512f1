#include "samples/dataset/picture_stream.hpp"

#include <tbb/parallel_pipeline.h>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/processor.hpp"
#include "samples/dataset/video.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

struct PictureTask {
  Picture picture;
  bool needsDecoding = false;
  Findings findings;
  std::function<void()> finish;
};

/// Videos are decoded here, since their frames come only in order.
class PictureTasks {
 public:
  explicit PictureTasks(const ImageSet& set) : set_(set) {}

  bool done() const { return entry_ == set_.entries.size(); }

  PictureTask next() {
    PictureTask task;
    task.picture.entry = entry_;
    const ImageEntry& entry = set_.entries[entry_];
    task.needsDecoding = entry.frame.owner || kindOf(entry.file) != FileKind::video;
    if (!task.needsDecoding) {
      if (!video_) video_ = std::make_unique<VideoReader>(entry);
      task.picture.pixels = video_->next(task.findings);
      task.picture.frame = video_->number();
      if (!task.picture.pixels.empty()) return task;
      video_.reset();
    }
    ++entry_;
    return task;
  }

 private:
  const ImageSet& set_;
  size_t entry_ = 0;
  std::unique_ptr<VideoReader> video_;
};

void decodePicture(const ImageEntry& entry, Channels channels, PictureTask& task) {
  try {
    task.picture.pixels = decodeEntry(entry, task.findings, channels);
  } catch (const PastLimit& error) {
    task.findings.push_back({Flaw::unreadable, error.what()});
  }
  task.picture.cutShort = std::ranges::count(task.findings, Flaw::cutShort, &Finding::flaw) > 0;
}

}  // namespace

Findings forEachPicture(const ImageSet& set, const PictureWork& work, const std::stop_token& stop,
                        Channels channels) {
  PictureTasks tasks(set);
  Findings findings;
  const auto start = [&](tbb::flow_control& control) {
    throwIfStopped(stop);
    if (!tasks.done()) return tasks.next();
    control.stop();
    return PictureTask();
  };
  const auto process = [&](PictureTask task) {
    if (task.needsDecoding) decodePicture(set.entries[task.picture.entry], channels, task);
    if (task.picture.pixels.empty()) return task;
    task.picture.grey = asGrey(task.picture.pixels);
    task.finish = work(std::exchange(task.picture, {}));
    return task;
  };
  const auto finish = [&](const PictureTask& task) {
    findings.insert(findings.end(), task.findings.begin(), task.findings.end());
    if (task.finish) task.finish();
  };
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(2 * allowedThreads(),
                         tbb::make_filter<void, PictureTask>(serial_in_order, start) &
                             tbb::make_filter<PictureTask, PictureTask>(parallel, process) &
                             tbb::make_filter<PictureTask, void>(serial_in_order, finish));
  return findings;
}

std::string nameOf(const Picture& picture, const ImageSet& set) {
  const ImageEntry& entry = set.entries[picture.entry];
  if (entry.frame.owner) return entry.origin;
  return picture.frame ? fmt::format("{}#{}", entry.file.string(), *picture.frame) : entry.file.string();
}

}  // namespace cascade
