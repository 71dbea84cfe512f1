#include <spdlog/spdlog.h>

#include <future>

#include "apps/common/program.hpp"
#include "apps/detect_objects/detection_list.hpp"
#include "apps/detect_objects/picture_saver.hpp"
#include "samples/formats/read_dataset.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

ListFormat formatNamedBy(const fs::path& output) {
  if (!output.has_extension() || hasExtension(output, ".csv .txt")) return ListFormat::csv;
  if (hasExtension(output, ".json")) return ListFormat::json;
  if (hasExtension(output, ".dat .info")) return ListFormat::info;
  throw UsageError(
      "--output {} has the ending of no format. Use .csv, .json, or .dat for an info list, or give --format "
      "csv, json or info",
      output.string());
}

struct DetectCommand : Command {
  explicit DetectCommand(const std::vector<std::string>& words) {
    using enum ListFormat;
    const Fields own{
        field("model", model, "A cascade or its training folder, a HOG file, hog:people or hog:daimler")
            .reads("FILE"),
        choice("format", format, {"csv", "json", "info"}, {csv, json, info},
               "By default as --output ends, or csv"),
        field("output", output, "Write the list here, not to standard output").writes("FILE"),
        field("crops", cropFolder, "Save each detection as an image").writes("DIR"),
        field("draw", drawFolder, "Save each picture with its boxes drawn").writes("DIR")};
    parse({"detect-objects",
           "detect-objects --model M IMAGE|FOLDER|LIST|VIDEO... lists the boxes that OpenCV's "
           "detectMultiScale finds.",
           own + fieldsOf(options) + pictureFields(reading), "device threads", true},
          words);
    if (!reply.empty()) return;
    if (model.empty()) throw UsageError("--model is required");
    if (operands.empty()) throw UsageError("name an image, a folder, a list or a video");
    if (output == "-") output.clear();
    if (!given.contains("format")) format = formatNamedBy(output);
    guard().addInputs(operands);
  }

  fs::path model, output, cropFolder, drawFolder;
  DetectOptions options;
  ReadOptions reading;
  ListFormat format = ListFormat::csv;
};

void detectAll(const DetectCommand& command) {
  const Model model = Model::load(command.model);
  detectSettings(command.options, {&model.data(), 1});  // so that a wrong option shows before any output
  std::future<Detector> opening =
      std::async(std::launch::async, [&] { return Detector(model, command.context); });
  const ImageSet set = withBoxesJoined(
      readDataset({command.operands, command.reading}, Purpose::pictures, {{command.context.onEvent}, true}));
  const Detector detector = opening.get();
  detector.expectImages(set.entries.size());
  OutputGuard& guard = command.guard();
  guard.addInputs(filesOf(set));
  guard.addInputs({model.data().file});
  std::optional<OutputFile> output;
  if (!command.output.empty())
    output.emplace(guard.open(command.output, outputs::detections)).requireReplaceable();
  const DetectionList list(command.format, set, output ? fs::absolute(command.output).parent_path() : "");
  const PictureSaver saver(set, command.cropFolder, command.drawFolder, guard);
  spdlog::info("device: {}", withFlags(detector.device()));

  std::string kept;
  const auto put = [&](const std::string& text) { output ? void(kept += text) : printResult(text); };
  size_t pictureCount = 0;
  size_t detectionCount = 0;
  put(list.opening());
  const Findings findings = forEachPicture(set, [&](const Picture& picture) {
    const std::vector<Detection> found =
        detector.detect(model.stageCount() > 0 ? picture.grey : picture.pixels, command.options);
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
    cascade::DetectCommand command({argv + 1, argv + argc});
    if (startProgram(command)) detectAll(command);
  });
}
