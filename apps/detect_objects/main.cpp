#include <spdlog/spdlog.h>

#include <future>

#include "apps/detect_objects/detection_list.hpp"
#include "apps/detect_objects/object_finder.hpp"
#include "apps/detect_objects/picture_saver.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct DetectCommand {
  FinderOptions finder;
  std::vector<fs::path> inputs;
  ReadSettings reading{.streamVideos = true};
  ListFormat format = ListFormat::csv;
  fs::path output;
  fs::path cropFolder;
  fs::path drawFolder;
  int threadCount = -1;
  ParsedWords words;
};

ListFormat formatNamedBy(const fs::path& output) {
  if (!output.has_extension() || hasExtension(output, ".csv .txt")) return ListFormat::csv;
  if (hasExtension(output, ".json")) return ListFormat::json;
  if (hasExtension(output, ".dat .info")) return ListFormat::info;
  throw UsageError(
      "--output {} has the ending of no format. Use .csv, .json, or .dat for an info list, or give --format "
      "csv, "
      "json or info",
      output.string());
}

DetectCommand parseCommand(const std::vector<std::string>& words) {
  DetectCommand command;
  OptionTable table("detect-objects",
                    "detect-objects --model M IMAGE|FOLDER|LIST|VIDEO... lists the boxes that OpenCV's "
                    "detectMultiScale finds.");
  command.finder.declare(table);
  table.add("--format", "NAME", "csv, json or info; by default as --output ends, or csv",
            [&](const std::string& text) {
              Warnings ignored;
              command.format = static_cast<ListFormat>(parseName(
                  "--format", text, std::array<std::string_view, 3>{"csv", "json", "info"}, ignored));
            });
  table.addOutput("--output", "FILE", command.output, "Write the list here, not to standard output");
  table.addOutput("--crops", "DIR", command.cropFolder, "Save each detection as an image");
  table.addOutput("--draw", "DIR", command.drawFolder, "Save each picture with its boxes drawn");
  table.addFinding(command.reading);
  table.addDevice(command.finder.device);
  table.addThreads(command.threadCount);
  std::vector<std::string> operands;
  command.words = table.parse(words, {.operands = &operands});
  if (!command.words.reply.empty()) return command;
  if (command.finder.model.empty()) throw UsageError("--model is required");
  if (operands.empty()) throw UsageError("name an image, a folder, a list or a video");
  requireValidPyramid(command.finder.pyramid);
  if (command.output == "-") command.output.clear();
  if (!command.words.given.contains("--format")) command.format = formatNamedBy(command.output);
  command.inputs.assign(operands.begin(), operands.end());
  command.words.guard->addInputs(command.inputs);
  return command;
}

void detectAll(const DetectCommand& command) {
  std::future<ObjectFinder> opening =
      std::async(std::launch::async, openFinder, command.finder, command.words.given);
  const ImageSet set = withBoxesJoined(readDatasets(command.inputs, command.reading, Purpose::pictures));
  const ObjectFinder finder = opening.get();
  OutputGuard& guard = *command.words.guard;
  guard.addInputs(filesOf(set));
  guard.addInputs({finder.file});
  std::optional<OutputFile> output;
  if (!command.output.empty())
    output.emplace(guard.open(command.output, outputs::detections)).requireReplaceable();
  const DetectionList list(command.format, set, output ? fs::absolute(command.output).parent_path() : "");
  const PictureSaver saver(set, command.cropFolder, command.drawFolder, guard);
  spdlog::info("device: {}", finder.device);

  std::string kept;
  const auto put = [&](const std::string& text) { output ? void(kept += text) : printResult(text); };
  size_t pictureCount = 0;
  size_t detectionCount = 0;
  put(list.opening());
  const Findings findings = forEachPicture(set, command.reading.frameStep, [&](const Picture& picture) {
    const std::vector<WindowGroup> found = finder.find(picture, set);
    saver.save(picture, found);
    return [&, text = list.entry(picture, found), count = found.size()] {
      put(pictureCount++ == 0 ? text : list.separator() + text);
      detectionCount += count;
    };
  });
  put(list.closing());
  if (output && pictureCount > 0) output->write(kept);

  for (const std::string& line : summarise(findings, SIZE_MAX, "\n  ")) spdlog::warn("{}", line);
  spdlog::info("{} detections in {} images", detectionCount, pictureCount);
  if (const auto missing = std::ranges::count(findings, Flaw::unreadable, &Finding::flaw); missing > 0)
    throw Error("{} of the inputs could not be read; the results are those of the others", missing);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("detect-objects", [&] {
    const cascade::DetectCommand command = cascade::parseCommand({argv + 1, argv + argc});
    if (!startProgram(command.words)) return;
    const auto threads = cascade::limitThreads(command.threadCount);
    detectAll(command);
  });
}
