#include "samples/video.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/video_module/video_module.hpp"

namespace cascade {
namespace {

decltype(&cascadeReadVideo) loadVideoModule() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&readVideoFrames), &library);
  const auto path = std::filesystem::path(library.dli_fname).replace_filename("libtrain-cascade-video.so");
  void* module = dlopen(path.c_str(), RTLD_LAZY);
  void* function = module == nullptr ? nullptr : dlsym(module, "cascadeReadVideo");
  if (function == nullptr) throw Error("cannot read videos: {}", dlerror());
  return reinterpret_cast<decltype(&cascadeReadVideo)>(function);
}

File namelessFile() {
  std::string name = (std::filesystem::temp_directory_path() / "cascade-frames-XXXXXX").string();
  File file(fdopen(mkstemp(name.data()), "w+b"));
  if (!file) throw Error("cannot create {}: {}", name, std::strerror(errno));
  unlink(name.c_str());
  return file;
}

}  // namespace

std::vector<ImageEntry> readVideoFrames(const ImageEntry& video, int step, Findings& findings) {
  static const auto readVideo = loadVideoModule();
  const File spool = namelessFile();
  const auto noRoom = [&] {
    return Error("cannot keep the frames of {}: {}. Raise --frame-step, or point TMPDIR to a larger disk",
                 video.origin, std::strerror(errno));
  };
  std::vector<ImageEntry> frames;
  size_t bytes = 0;
  VideoLength length;
  const auto take = [&](ImageView frame) {
    if (std::fwrite(frame.pixels, frame.size.area(), 1, spool.get()) != 1) throw noRoom();
    frames.push_back({.origin = fmt::format("{}, frame {}", video.origin, length.read),
                      .file = video.file,
                      .frame = {nullptr, frame}});
    bytes += frame.size.area();
  };
  // An absolute path, so that no name is taken for an address.
  readVideo(std::filesystem::absolute(video.file).c_str(), step, take, length);
  if (frames.empty()) {
    findings.push_back({Flaw::unreadable, fmt::format("{} (damaged, or not a video)", video.origin)});
    return frames;
  }
  if (10 * length.read < 9 * length.stated) {
    findings.push_back(
        {Flaw::cutShort, fmt::format("{} ({} of {} frames)", video.origin, length.read, length.stated)});
  }
  void* mapped = std::fflush(spool.get()) == 0
                     ? mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(spool.get()), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) throw noRoom();
  const std::shared_ptr<void> owner(mapped, [bytes](void* start) { munmap(start, bytes); });
  for (const auto* next = static_cast<const uint8_t*>(mapped); ImageEntry & entry : frames) {
    entry.frame = {owner, {next, entry.frame.view.size}};
    next += entry.frame.view.size.area();
  }
  return frames;
}

}  // namespace cascade
