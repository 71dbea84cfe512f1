#include "apps/create_samples/command_line.hpp"

#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

Field angleField(const std::string& axis, double& target, Command& command) {
  Field angle = field(fmt::format("max{}angle", axis), target,
                      fmt::format("Most rotation about the {} axis, in radians", axis));
  angle.parse = [&, parse = angle.parse, flag = "-" + angle.name](const std::string& text) {
    parse(text);
    if (target < 0)
      command.warnings.push_back(
          fmt::format("{} {} is negative; objects are turned both ways whatever the sign", flag, text));
    if (std::abs(target) > 2 * CV_PI)
      command.warnings.push_back(fmt::format("{} {} is in radians, not degrees", flag, text));
  };
  return angle;
}

Fields createSamplesFields(SamplesCommand& command) {
  SampleRequest& request = command.request;
  DistortionParams& distortion = request.distortion;
  Field count = field("num", request.count, "Number of samples", {0});
  count.parse = [&, parse = count.parse](const std::string& text) {
    // Popular scripts leave the count out before a file name.
    if (numberIn(trimmed(text)) || kindOf(text) == FileKind::other) return parse(text);
    command.warnings.push_back(fmt::format("ignoring \"-num {}\": -num takes a number", text));
  };
  Field show{"show", "[X=4]", "Write a contact sheet, enlarged by X", [&](const std::string& text) {
               command.show = true;
               command.showScale = parsed<double>("show", text);
               if (command.showScale <= 0) throw UsageError("-show takes a scale above 0, not {}", text);
             }};
  show.implicitValue = "4";
  Fields fields{
      field("info", command.info, "Boxes to cut out; with -img and -bg, the list to write").writes("FILE"),
      field("img", command.objects, "Objects to distort: images, folders or videos"),
      field("vec", command.vec, "The .vec to write; alone, the one to view").writes("FILE"),
      field("bg", command.backgrounds, "Backgrounds: a list, a folder or a video").reads("FILE"),
      count,
      field("bgcolor", distortion.backgroundGrey, "The grey that is transparent", {0, 255}),
      field("bgthresh", distortion.backgroundTolerance, "How far from it a pixel is still transparent"),
      action("inv", "Invert the object", [&] { distortion.inversion = Inversion::always; }),
      action("randinv", "Invert it at random", [&] { distortion.inversion = Inversion::random; }),
      field("maxidev", distortion.mostBrightening, "Most change of brightness", {-10'000, 10'000}),
      angleField("x", distortion.mostAngleX, command),
      angleField("y", distortion.mostAngleY, command),
      angleField("z", distortion.mostAngleZ, command),
      show,
      field("width", request.window.width, "Sample width").with(0, "w"),
      field("height", request.window.height, "Sample height").with(0, "h"),
      field("maxscale", command.scales.most,
            "Largest pasted object, in samples; negative: by the first background"),
      field("rngseed", request.seed, "Seed of the random numbers")};
  for (Field& each : fields) each.with(Field::inOpenCv);
  return fields;
}

std::vector<int> parseWidths(const std::string& text) {
  std::vector<int> widths;
  for (const std::string_view word : splitWords(text, ":"))
    widths.push_back(parsed<int>("object_size", std::string(word)));
  if (widths.size() == 2 && widths[0] >= 1 && widths[0] <= widths[1] && widths[1] <= longestImageSide)
    return widths;
  throw UsageError("--object-size takes two widths, the smaller first, such as 40:120; not \"{}\"", text);
}

std::string orNull(const std::filesystem::path& path) { return path.empty() ? "(NULL)" : path.string(); }

}  // namespace

SamplesCommand::SamplesCommand(const std::vector<std::string>& words) {
  const Fields own{
      {"object_size", "MIN:MAX", "Widths of pasted objects in pixels, in place of -maxscale",
       [this](const std::string& text) { objectWidths = parseWidths(text); }},
      // Not as protected inputs, since -vec may be one of them and loses nothing.
      {"merge", "PATH...", "Shuffle these .vec files, or folders of them, into -vec",
       [this](const std::string& text) { merged.emplace_back(text); }, Field::repeats},
      field("unpack", unpackInto, "Write the samples of -vec there as images").writes("DIR"),
      field("max_image_size", maxImageSize, "Shrink backgrounds whose longer side has more pixels", {0})};
  parse({"create-samples", "Makes, merges and shows training samples, as opencv_createsamples does.",
         createSamplesFields(*this) + own + fieldsOf(reading)},
        words);
  if (!reply.empty()) return;
  requireValidWindow(request.window);
  if (!objectWidths.empty()) {
    // Half a pixel more, since sizes are truncated.
    scales = {(objectWidths[0] + 0.5) / request.window.width, (objectWidths[1] + 0.5) / request.window.width};
  } else if (scales.most >= 0 && scales.most < 1) {
    throw UsageError("-maxscale is {}; it must be at least 1, or negative", scales.most);
  }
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
