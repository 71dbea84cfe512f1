#include "apps/create_samples/command_line.hpp"

#include "apps/common/option_table.hpp"
#include "features/base/input_limits.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/model/limits.hpp"

namespace cascade {
namespace {

void addAngle(OptionTable& table, const std::string& flag, double& target, const std::string& axis) {
  table.add(flag, fmt::format("X={}", target),
            fmt::format("Most rotation about the {} axis, in radians", axis),
            [&table, flag, &target](const std::string& text) {
              target = parseNumber(flag, text);
              if (target < 0)
                table.warnings().push_back(fmt::format(
                    "{} {} is negative; objects are turned both ways whatever the sign", flag, text));
              if (std::abs(target) > 2 * CV_PI)
                table.warnings().push_back(fmt::format("{} {} is in radians, not degrees", flag, text));
            });
}

void declareClassic(OptionTable& table, SamplesCommand& command) {
  SampleRequest& request = command.request;
  DistortionParams& distortion = request.distortion;
  table.addOutput("-info", "FILE", command.info, "Boxes to cut out; with -img and -bg, the list to write");
  table.addPaths("-img", command.objects, "Objects to distort: images, folders or videos");
  table.addOutput("-vec", "FILE", command.vec, "The .vec to write; alone, the one to view");
  table.addPath("-bg", "FILE", command.backgrounds, "Backgrounds: a list, a folder or a video");
  table.add("-num", "N=1000", "Number of samples", [&](const std::string& text) {
    // Popular scripts leave the count out before a file name.
    if (!numberIn(trimmed(text)) && kindOf(text) != FileKind::other) {
      table.warnings().push_back(fmt::format("ignoring \"-num {}\": -num takes a number", text));
      return;
    }
    request.count = parseInteger("-num", text, table.warnings());
    requireInRange("-num", request.count, 0);
  });
  table.addInteger("-bgcolor", distortion.backgroundGrey, "The grey that is transparent", 0, 255);
  table.addInteger("-bgthresh", distortion.backgroundTolerance,
                   "How far from it a pixel is still transparent");
  table.addSwitch("-inv", "Invert the object", [&] { distortion.inversion = Inversion::always; });
  table.addSwitch("-randinv", "Invert it at random", [&] { distortion.inversion = Inversion::random; });
  table.addInteger("-maxidev", distortion.mostBrightening, "Most change of brightness", -10'000, 10'000);
  addAngle(table, "-maxxangle", distortion.mostAngleX, "x");
  addAngle(table, "-maxyangle", distortion.mostAngleY, "y");
  addAngle(table, "-maxzangle", distortion.mostAngleZ, "z");
  table
      .add("-show", "[X=4]", "Write a contact sheet, enlarged by X",
           [&](const std::string& text) {
             command.show = true;
             command.showScale = parseNumber("-show", text);
             if (command.showScale <= 0) throw UsageError("-show takes a scale above 0, not {}", text);
           })
      ->default_str("4");
  table.addInteger("-w", request.window.width, "Sample width");
  table.addInteger("-h", request.window.height, "Sample height");
  table.addNumber("-maxscale", command.scales.most,
                  "Largest pasted object, in samples; negative: by the first background");
  table.addInteger("-rngseed", request.seed, "Seed of the random numbers");
}

std::string orNull(const std::filesystem::path& path) { return path.empty() ? "(NULL)" : path.string(); }

}  // namespace

SamplesCommand parseSamplesCommand(const std::vector<std::string>& words) {
  SamplesCommand command;
  command.reading.listFolderFirst = true;
  OptionTable table("create-samples",
                    "Makes, merges and shows training samples, as opencv_createsamples does.");
  declareClassic(table, command);
  std::vector<int> widths;
  table.add(
      "--object-size", "MIN:MAX", "Widths of pasted objects in pixels, in place of -maxscale",
      [&](const std::string& text) {
        widths.clear();
        for (const std::string_view word : splitWords(text, ":"))
          widths.push_back(parseInteger("--object-size", std::string(word), table.warnings()));
        if (widths.size() != 2 || widths[0] < 1 || widths[0] > widths[1] || widths[1] > longestImageSide) {
          throw UsageError("--object-size takes two widths, the smaller first, such as 40:120; not \"{}\"",
                           text);
        }
      });
  // Not as protected inputs, since -vec may be one of them and loses nothing.
  repeatable(table.add("--merge", std::string(manyPaths),
                       "Shuffle these .vec files, or folders of them, into -vec",
                       [&](const std::string& text) { command.merged.emplace_back(text); }));
  table.addOutput("--unpack", "DIR", command.unpackInto, "Write the samples of -vec there as images");
  table.addReading(command.reading, command.maxImageSize);
  command.words = table.parse(words);
  if (!command.words.reply.empty()) return command;

  requireValidWindow(command.request.window);
  if (!widths.empty()) {
    // Half a pixel more, since sizes are truncated.
    command.scales = {(widths[0] + 0.5) / command.request.window.width,
                      (widths[1] + 0.5) / command.request.window.width};
  } else if (command.scales.most >= 0 && command.scales.most < 1) {
    throw UsageError("-maxscale is {}; it must be at least 1, or negative", command.scales.most);
  }
  return command;
}

std::string classicHeader(const SamplesCommand& command) {
  const auto& [window, count, seed, distortion] = command.request;
  constexpr std::array inversions{"FALSE", "TRUE", "RANDOM"};
  return fmt::format(
      "Info file name: {}\nImg file name: {}\nVec file name: {}\nBG  file name: {}\nNum: {}\nBG color: {}\n"
      "BG threshold: {}\nInvert: {}\nMax intensity deviation: {}\nMax x angle: {:g}\nMax y angle: {:g}\n"
      "Max z angle: {:g}\nShow samples: {}\nWidth: {}\nHeight: {}\nMax Scale: {:g}\nRNG Seed: {}\n",
      orNull(command.info), orNull(command.objects.empty() ? "" : command.objects.front()),
      orNull(command.vec), orNull(command.backgrounds), count, distortion.backgroundGrey,
      distortion.backgroundTolerance, inversions[static_cast<size_t>(distortion.inversion)],
      distortion.mostBrightening, distortion.mostAngleX, distortion.mostAngleY, distortion.mostAngleZ,
      command.show ? fmt::format("TRUE\nScale: {:g}", command.showScale) : "FALSE", window.width,
      window.height, command.scales.most, seed);
}

}  // namespace cascade
