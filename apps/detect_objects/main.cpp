#include <spdlog/spdlog.h>

#include <future>
#include <variant>

#include "apps/common/program.hpp"
#include "apps/detect_objects/detection_list.hpp"
#include "apps/detect_objects/label_export.hpp"
#include "apps/detect_objects/picture_saver.hpp"
#include "samples/formats/read_dataset.hpp"
#include "trainer/training/folder/detector_folder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

using ResultFormat = std::variant<ListFormat, LabelFormat>;

ListFormat formatNamedBy(const fs::path& output) {
  if (!output.has_extension() || hasExtension(output, ".csv .txt")) return ListFormat::csv;
  if (hasExtension(output, ".json")) return ListFormat::json;
  if (hasExtension(output, ".dat .info")) return ListFormat::info;
  throw UsageError(
      "--output {} has the ending of no format. Use .csv, .json, or .dat for an info list, or give --format "
      "csv, json, info, coco, voc or yolo",
      output.string());
}

struct DetectCommand : Command {
  explicit DetectCommand(const std::vector<std::string>& words) {
    using enum ListFormat;
    using enum LabelFormat;
    const Fields own{
        field("model", model, "A model's folder, a cascade, a HOG file, hog:people or hog:daimler")
            .reads("PATH"),
        choice<ResultFormat>("format", format, {"csv", "json", "info", "coco", "voc", "yolo"},
                             {csv, json, info, coco, voc, yolo}, "By default as --output ends, or csv"),
        field("output", output, "Write here, not to standard output; coco, voc and yolo fill a folder")
            .writes("PATH"),
        field("labels_only", labelsOnly, "With coco, voc or yolo: copy no pictures"),
        field("crops", places.cropFolder, "Save each detection as an image").writes("DIR"),
        field("draw", places.drawFolder, "Save each picture with its boxes, labels and scores").writes("DIR"),
        field("video", places.video, "Save those pictures as one .mp4, .mov or .avi").writes("FILE")};
    parse({"detect-objects",
           "detect-objects --model M IMAGE|FOLDER|LIST|VIDEO... lists the objects that a model finds.",
           own + fieldsOf(options) + pictureFields(reading), "device threads", true},
          words);
    if (!reply.empty()) return;
    if (model.empty()) throw UsageError("--model is required");
    if (operands.empty()) throw UsageError("name an image, a folder, a list or a video");
    if (output == "-") output.clear();
    if (!given.contains("format")) format = formatNamedBy(output);
    if (std::holds_alternative<ListFormat>(format)) {
      if (labelsOnly) throw UsageError("--labels-only is for --format coco, voc or yolo");
    } else if (format == ResultFormat(coco)) {
      labelsOnly |= output.empty() || hasExtension(output, ".json");
    } else if (output.empty()) {
      throw UsageError("--format voc and yolo write a file for each picture, so --output must name a folder");
    }
    guard().addInputs(operands);
  }

  fs::path model, output;
  PicturePlaces places;
  DetectOptions options;
  ReadOptions reading;
  ResultFormat format = ListFormat::csv;
  bool labelsOnly = false;
};

std::unique_ptr<DetectionOutput> openResults(const DetectCommand& command, const ImageSet& set,
                                             const std::vector<std::string>& labels, bool runsWhole) {
  if (const auto* format = std::get_if<ListFormat>(&command.format)) {
    if (*format == ListFormat::info && labels.size() > 1)
      spdlog::warn("an info list has no labels, so it mixes the model's {} classes", labels.size());
    return std::make_unique<DetectionList>(*format, runsWhole, set, command.output, command.guard());
  }
  return std::make_unique<LabelExport>(LabelRequest{std::get<LabelFormat>(command.format),
                                                    command.output,
                                                    command.labelsOnly,
                                                    command.context.overwrite,
                                                    command.operands,
                                                    {command.places.cropFolder, command.places.drawFolder}},
                                       labels, set, command.guard());
}

void detectAll(const DetectCommand& command) {
  const Model model = Model::load(command.model);
  const DetectionModel& parts = model.data();
  // This comes first, so that a wrong option shows before any output.
  const bool runsWhole = detectSettings(command.options, {&parts, 1}).runsWhole(parts);
  const std::vector<std::string> labels = runsWhole ? parts.whole->labels : std::vector{parts.label};
  std::future<Detector> opening =
      std::async(std::launch::async, [&] { return Detector(model, command.context); });
  const ImageSet set = withBoxesJoined(
      readDataset({command.operands, command.reading}, Purpose::pictures, {{command.context.onEvent}, true}));
  const Detector detector = opening.get();
  detector.expectImages(set.entries.size());
  command.guard().addInputs(filesOf(set));
  command.guard().addInputs({parts.file});
  if (parts.whole) command.guard().addInputs(DetectorFolder(command.model).files());
  const std::array<std::unique_ptr<DetectionOutput>, 2> results{
      openResults(command, set, labels, runsWhole),
      std::make_unique<PictureSaver>(set, command.places, labels, command.guard())};
  spdlog::info("device: {}", withFlags(detector.device()));

  const bool seesColour = runsWhole || !parts.cascade;
  size_t pictureCount = 0;
  size_t detectionCount = 0;
  const Findings findings = forEachPicture(set, [&](const Picture& picture) {
    const std::vector<Detection> found =
        detector.detect(seesColour ? picture.pixels : picture.grey, command.options);
    std::vector<std::function<void()>> steps;
    for (const auto& result : results) {
      if (std::function<void()> step = result->take(picture, found)) steps.push_back(std::move(step));
    }
    return [&, steps = std::move(steps), count = found.size()] {
      for (const auto& step : steps) step();
      ++pictureCount;
      detectionCount += count;
    };
  });
  for (const auto& result : results) result->finish();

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
