#include <spdlog/spdlog.h>

#include "apps/common/picture_workers.hpp"
#include "apps/image_features/operations.hpp"
#include "apps/image_features/result_files.hpp"

namespace cascade {
namespace {

struct FeaturesCommand {
  std::unique_ptr<Operation> operation;
  std::vector<std::filesystem::path> inputs;
  ReadSettings reading{.streamVideos = true};
  std::filesystem::path output;
  std::string extension;
  bool grey = false;
  DeviceChoice device;
  int threadCount = -1;
  ParsedWords words;
};

FeaturesCommand parseCommand(std::vector<std::string> words) {
  FeaturesCommand command;
  if (!words.empty()) command.operation = operationNamed(words.front());
  if (command.operation) {
    words.erase(words.begin());
  } else if (!words.empty() && words.front() != "--help" && words.front() != "--version") {
    throw UsageError("the first word must be hog, surf or filter, not {}", shortened(words.front()));
  }
  OptionTable table(
      "image-features",
      "image-features hog|surf|filter IMAGE|FOLDER|LIST|VIDEO... --output OUT gives OpenCV's results. "
      "Each of the three has a --help of its own.");
  if (command.operation) command.operation->declare(table);
  table.addOutput("--output", "OUT", command.output,
                  "A .npy or image file, or a folder for a file a picture");
  table.add("--format", "NAME", "Of the files in a folder: npy, or for filter png, jpg and the like",
            [&](const std::string& text) {
              command.extension = (text.starts_with('.') ? "" : ".") + lowerCase(trimmed(text));
            });
  table.addSwitch("--grey", command.grey, "Turn colour to grey first");
  table.addFinding(command.reading);
  table.addDevice(command.device);
  table.addThreads(command.threadCount);
  std::vector<std::string> operands;
  command.words = table.parse(words, {.operands = &operands});
  if (!command.words.reply.empty()) return command;
  if (operands.empty()) throw UsageError("name an image, a folder, a list or a video");
  if (command.output.empty()) throw UsageError("--output is required");
  command.inputs.assign(operands.begin(), operands.end());
  command.words.guard->addInputs(command.inputs);
  return command;
}

void computeAll(const FeaturesCommand& command) {
  Operation& operation = *command.operation;
  OutputGuard& guard = *command.words.guard;
  guard.addInputs(operation.prepare(command.words));
  DeviceChoice choice = command.device;
  if (choice.kind == DeviceChoice::Kind::automatic && !operation.gainsFromGpu())
    choice.kind = DeviceChoice::Kind::cpu;
  PictureWorkers<Operation::Worker> workers(choice, [&](const BasicDevice& device) {
    return blamingOptions([&] { return operation.makeWorker(device); });
  });
  const ImageSet set = withBoxesJoined(readDatasets(command.inputs, command.reading, Purpose::pictures));
  guard.addInputs(filesOf(set));
  const ResultFiles files(set, command.output, command.extension, operation.givesImages(), guard);
  spdlog::info("device: {}", workers.firstDevice());

  size_t written = 0;
  size_t refused = 0;
  const auto compute = [&](const Picture& picture) -> std::function<void()> {
    try {
      files.save(picture, workers.use(picture, set, [&](const Operation::Worker& work) {
        return work(command.grey ? picture.grey : picture.pixels);
      }));
      return [&] { ++written; };
    } catch (const std::invalid_argument& error) {
      return [&, message = fmt::format("{}: {}", nameOf(picture, set), error.what())] {
        spdlog::warn("{}", message);
        ++refused;
      };
    }
  };
  const Findings findings =
      forEachPicture(set, command.reading.frameStep, compute, {},
                     operation.givesImages() ? Channels::unchanged : Channels::asStored);
  for (const std::string& line : summarise(findings, SIZE_MAX, "\n  ")) spdlog::warn("{}", line);
  spdlog::info("wrote {} file{}", written, written == 1 ? "" : "s");
  refused += std::ranges::count(findings, Flaw::unreadable, &Finding::flaw);
  if (refused > 0) throw Error("{} of the inputs gave no result", refused);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("image-features", [&] {
    const cascade::FeaturesCommand command = cascade::parseCommand({argv + 1, argv + argc});
    if (!startProgram(command.words)) return;
    const auto threads = cascade::limitThreads(command.threadCount);
    computeAll(command);
  });
}
