#include <spdlog/spdlog.h>

#include "apps/common/program.hpp"
#include "apps/create_samples/command_line.hpp"
#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/windows/contact_sheet.hpp"
#include "samples/windows/crops.hpp"
#include "samples/windows/vec_file.hpp"
#include "samples/windows/window_choice.hpp"

namespace cascade {
namespace {

/// An info list must have them all, and an export most. A title line has no picture either, but no boxes.
void requireItsPictures(const ImageSet& set) {
  Findings missing;
  for (const ImageEntry& entry : set.entries) {
    if (entry.file.empty() && !entry.objects.empty()) missing.push_back({Flaw::unreadable, entry.origin});
  }
  if (missing.empty() || (!set.form.ends_with("(info list)") && 2 * missing.size() <= set.entries.size()))
    return;
  throw Error("{} of the {} pictures of {} are not found. The first is {}", missing.size(),
              set.entries.size(), set.form, missing.front().where);
}

size_t boxCountOf(const ImageSet& set) {
  size_t count = 0;
  for (const ImageEntry& entry : set.entries)
    count += entry.annotated ? std::ranges::count(entry.objects, false, &Annotation::ignored) : 1;
  return count;
}

class SampleTool {
 public:
  explicit SampleTool(const SamplesCommand& command) : command_(command) {}

  /// The first mode whose flags are there, in opencv_createsamples's order.
  void run() const {
    const bool hasObjects = !command_.objects.empty();
    const bool hasVec = !command_.vec.empty();
    warnOfUnusedFlags();
    if (hasVec && !command_.merged.empty()) return merge();
    if (hasVec && !command_.unpackInto.empty()) return unpack();
    say(classicHeader(command_));
    if (hasObjects && hasVec) return distort();
    if (hasObjects && !command_.backgrounds.empty() && !command_.info.empty()) return paste();
    if (hasVec && !command_.info.empty()) return cut();
    if (hasVec) return view();
    say("Nothing to do\n");
    throw UsageError("nothing to do: give -vec, or -img with -bg and -info");
  }

 private:
  void say(const std::string& text) const {
    if (!command_.quiet) printNow(text);
  }

  /// The flags of the mode that runs.
  std::string_view flagsInUse() const {
    if (command_.vec.empty()) return "-img -bg -info";
    if (!command_.merged.empty()) return "--merge";
    if (!command_.unpackInto.empty()) return "--unpack";
    return command_.objects.empty() ? "-info" : "-img -bg";
  }

  void warnOfUnusedFlags() const {
    for (const std::string_view flag : splitWords("-img -bg -info --merge --unpack")) {
      if (!command_.given.contains(std::string(flag.substr(flag.rfind('-') + 1))) ||
          isAmong(flag, flagsInUse()))
        continue;
      spdlog::warn("{} is ignored {}", flag,
                   command_.vec.empty()
                       ? "without -vec"
                       : fmt::format("beside {} and -vec", splitWords(flagsInUse()).front()));
    }
  }

  ImageSet read(const std::vector<std::filesystem::path>& paths, Purpose purpose) const {
    ImageSet set = readDataset({paths, command_.reading}, purpose, {.log = log_, .listFolderFirst = true});
    command_.guard().addInputs(paths);
    command_.guard().addInputs(filesOf(set));
    if (purpose == Purpose::objects) requireItsPictures(set);
    return set;
  }

  OutputFile open(const std::filesystem::path& file, const OutputKind& kind) const {
    OutputFile output = command_.guard().open(file, kind);
    output.requireReplaceable();
    return output;
  }

  std::vector<Cutout> objects() const {
    return makeCutouts(read(command_.objects, Purpose::objects), command_.request.distortion, log_);
  }

  Backdrops backdrops() const {
    return {read({command_.backgrounds}, Purpose::backgrounds), command_.maxImageSize,
            [this](const ImageEntry& entry) {
              say(fmt::format("Open background image: {}\n", entry.file.string()));
            }};
  }

  void writeSheet(const std::filesystem::path& beside, const WindowSet& samples) const {
    const std::filesystem::path sheet = beside.string() + ".png";
    const size_t shown = writeContactSheet(open(sheet, outputs::contactSheet), samples, command_.showScale);
    spdlog::info("{} shows {} of the {} samples", sheet.string(), shown, samples.size());
  }

  void save(const WindowSet& samples, const OutputKind& kind = outputs::samples) const {
    if (samples.size() == 0) spdlog::warn("-num is 0, so {} has no samples", command_.vec.string());
    writeVec(command_.guard().open(command_.vec, kind), samples);
    if (command_.show) writeSheet(command_.vec, samples);
  }

  /// A .vec does not say its shape, so where the flags do not fit it is guessed.
  WindowSet inLikelyShape(WindowSet rows) const {
    const Size asked = command_.request.window;
    const bool wasAsked = command_.given.contains("width") || command_.given.contains("height");
    if (rows.size() == 0 || (wasAsked && rows.window().area() == asked.area()))
      return shapedAs(std::move(rows), asked, command_.vec, log_);
    rows.reshape(likeliestShape(rows));
    if (rows.window() != asked) {
      spdlog::warn("the samples in {} are not {}x{}; taking them as {}x{}", command_.vec.string(),
                   asked.width, asked.height, rows.window().width, rows.window().height);
    }
    return rows;
  }

  void distort() const {
    say("Create training samples from single image applying distortions...\n");
    requireFitsVec(command_.request.count, command_.request.window);
    const std::vector<Cutout> cutouts = objects();
    std::optional<Backdrops> backgrounds;
    if (!command_.backgrounds.empty()) backgrounds.emplace(backdrops());
    const WindowSet samples =
        makeDistortedSamples(cutouts, backgrounds ? &*backgrounds : nullptr, command_.request);
    if (backgrounds) warnOf(backgrounds->findings(), log_);
    save(samples);
    say("Done\n");
  }

  void paste() const {
    say("Create test samples from single image applying distortions...\n");
    const std::vector<Cutout> cutouts = objects();
    Backdrops backgrounds = backdrops();
    const size_t count = makeTestPictures(cutouts, backgrounds, command_.request, command_.scales,
                                          open(command_.info, outputs::sampleList));
    warnOf(backgrounds.findings(), log_);
    if (count == 0) spdlog::warn("-num is 0, so {} lists no pictures", command_.info.string());
    if (std::cmp_less(count, command_.request.count))
      spdlog::info("made {} pictures, as many as there are backgrounds", count);
    if (command_.show && count > 0) {
      writeSheet(command_.info, cutCrops(readDataset({{command_.info}}, Purpose::objects),
                                         command_.request.window, Fit::squash)
                                    .windows);
    }
    say("Done\n");
  }

  void cut() const {
    say("Create training samples from images collection...\n");
    const ImageSet set = read({command_.info}, Purpose::objects);
    const Crops crops = cutCrops(set, command_.request.window, Fit::squash, command_.request.count);
    if (crops.windows.size() == 0 && command_.request.count > 0)
      failWith(fmt::format("{} gives no sample", set.form), crops.findings);
    warnOf(crops.findings, log_);
    if (const size_t boxes = boxCountOf(set);
        std::cmp_equal(crops.windows.size(), command_.request.count) && boxes > crops.windows.size()) {
      const bool wasAsked = command_.given.contains("num");
      spdlog::log(wasAsked ? spdlog::level::info : spdlog::level::warn,
                  "taking only the first {0} of the {1} boxes, since -num is {0}{2}. Give -num {1} for all",
                  crops.windows.size(), boxes, wasAsked ? "" : " by default");
    }
    save(crops.windows);
    say(fmt::format("Done. Created {} samples\n", crops.windows.size()));
  }

  void view() const {
    say("View samples from vec file (press ESC to exit)...\n");
    writeSheet(command_.vec, inLikelyShape(readVecRows(command_.vec, log_)));
    say("Done\n");
  }

  void merge() const {
    WindowSet rows = mergeVecs(command_.merged, command_.vec, command_.request.seed, log_);
    if (command_.show) rows = inLikelyShape(std::move(rows));
    // A folder's files are merged but for the output, so that must not be one of the parts.
    const auto holdsOutput = [&](const std::filesystem::path& part) {
      return isFolder(part) && isInside(resolvedPath(command_.vec), resolvedPath(part));
    };
    save(rows, std::ranges::any_of(command_.merged, holdsOutput) ? outputs::samplesAmongTheirParts
                                                                 : outputs::mergedSamples);
    say(fmt::format("Done. Merged {} samples\n", rows.size()));
  }

  void unpack() const {
    const WindowSet samples = inLikelyShape(readVecRows(command_.vec, log_));
    unpackSamples(samples, command_.unpackInto);
    say(fmt::format("Done. Unpacked {} samples\n", samples.size()));
  }

  const SamplesCommand& command_;
  Log log_{command_.context.onEvent};
};

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("create-samples", [&] {
    cascade::SamplesCommand command({argv + 1, argv + argc});
    if (cascade::startProgram(command)) cascade::SampleTool(command).run();
  });
}
