#include <spdlog/spdlog.h>

#include "apps/common/program.hpp"
#include "apps/image_features/operations.hpp"
#include "apps/image_features/result_files.hpp"
#include "samples/formats/read_dataset.hpp"
#include "trainer/backend/picture_workers.hpp"

namespace cascade {
namespace {

struct FeaturesCommand : Command {
  explicit FeaturesCommand(std::vector<std::string> words)
      : operation(operationNamed(words.empty() ? "" : words.front())) {
    if (operation) {
      words.erase(words.begin());
    } else if (!words.empty() && words.front() != "--help" && words.front() != "--version") {
      throw UsageError("the first word must be hog, surf or filter, not {}", shortened(words.front()));
    }
    const Fields own{
        field("output", output, "A .npy or image file, or a folder for a file a picture").writes("OUT"),
        {"format", "NAME", "Of the files in a folder: npy, or for filter png, jpg and the like",
         [this](const std::string& text) {
           extension = (text.starts_with('.') ? "" : ".") + lowerCase(trimmed(text));
         }},
        field("grey", grey, "Turn colour to grey first")};
    parse(
        {"image-features",
         "image-features hog|surf|filter IMAGE|FOLDER|LIST|VIDEO... --output OUT gives OpenCV's results. "
         "Each of the three has a --help of its own.",
         (operation ? operation->fields() : Fields()) + own + pictureFields(reading), "device threads", true},
        words);
    if (!reply.empty()) return;
    if (operands.empty()) throw UsageError("name an image, a folder, a list or a video");
    if (output.empty()) throw UsageError("--output is required");
    guard().addInputs(operands);
  }

  std::unique_ptr<Operation> operation;
  ReadOptions reading;
  std::filesystem::path output;
  std::string extension;
  bool grey = false;
};

void computeAll(const FeaturesCommand& command) {
  Operation& operation = *command.operation;
  OutputGuard& guard = command.guard();
  operation.prepare(command);
  Runtime runtime = openRuntime(command.context);
  if (runtime.staysOnCpu(0) && !operation.gainsFromGpu()) runtime.staysOnCpu = [](double) { return true; };
  PictureWorkers<Operation::Worker> workers(runtime, [&](const BasicDevice& device) {
    return blamingOptions([&] { return operation.makeWorker(device); });
  });
  const ImageSet set = withBoxesJoined(
      readDataset({command.operands, command.reading}, Purpose::pictures, {runtime.log, true}));
  workers.expectPictures(set.entries.size());
  guard.addInputs(filesOf(set));
  const ResultFiles files(set, command.output, command.extension, operation.givesImages(), guard);
  spdlog::info("device: {}", workers.firstDevice().description());

  size_t written = 0;
  size_t refused = 0;
  const auto compute = [&](const Picture& picture) -> std::function<void()> {
    try {
      files.save(picture, workers.use(picture.pixels, [&](const Operation::Worker& work) {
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
      forEachPicture(set, compute, {}, operation.givesImages() ? Channels::unchanged : Channels::asStored);
  for (const std::string& line : summarise(findings, SIZE_MAX, "\n  ")) spdlog::warn("{}", line);
  spdlog::info("wrote {} file{}", written, written == 1 ? "" : "s");
  refused += std::ranges::count(findings, Flaw::unreadable, &Finding::flaw);
  if (refused > 0) throw Error("{} of the inputs gave no result", refused);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("image-features", [&] {
    cascade::FeaturesCommand command({argv + 1, argv + argc});
    if (startProgram(command)) computeAll(command);
  });
}
