#include "samples/io/output_kind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <opencv2/core.hpp>
#include <regex>

#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool startHolds(const fs::path& file, std::initializer_list<std::string_view> parts) {
  const std::string start = readFileStart(file, 4096);
  return std::ranges::all_of(parts, [&](std::string_view part) { return start.find(part) != start.npos; });
}

bool showsDetections(const fs::path& file) {
  const std::string start = readFileStart(file, 64);
  return start.starts_with(csvHeadOfBoxes) || start.starts_with(csvHeadOfLabelledBoxes) ||
         (start.starts_with("[\n{\"image\":") && startHolds(file, {"\"detections\":["}));
}

/// A count, the pixels of a sample, two unused zeros, and then samples of that size.
bool showsSamples(const fs::path& file) {
  std::array<int32_t, 3> header{};
  const std::string start = readFileStart(file, sizeof header);
  std::memcpy(header.data(), start.data(), start.size());
  const auto [count, area, unused] = header;
  return start.size() == sizeof header && count >= 0 && area > 0 &&
         ((hasExtension(file, ".vec") && unused == 0) ||
          fs::file_size(file) == sizeof header + count * (1 + 2 * static_cast<size_t>(area)));
}

/// Each picture is named after its box.
bool showsSampleList(const fs::path& file) {
  if (fs::file_size(file) > mostTextBytes) return false;
  const std::string text = readFile(file);
  return std::ranges::all_of(splitLines(text), [](std::string_view line) {
    const std::vector<std::string_view> words = splitWords(line);
    return words.size() == 6 && words[1] == "1" &&
           words[0].find(fmt::format("_{:0>4}_{:0>4}_{:0>4}_{:0>4}", words[2], words[3], words[4],
                                     words[5])) != std::string_view::npos;
  });
}

/// A grey PNG whose tiles leave a white rim of one pixel.
bool showsContactSheet(const fs::path& file) {
  const cv::Mat sheet = readFileStart(file, 4) == "\x89PNG" ? decodeUnchanged(file) : cv::Mat();
  const auto isWhite = [](const cv::Mat& line) { return cv::countNonZero(line != 255) == 0; };
  return sheet.type() == CV_8UC1 && sheet.rows > 2 && isWhite(sheet.row(0)) && isWhite(sheet.col(0)) &&
         isWhite(sheet.row(sheet.rows - 1)) && !isWhite(sheet.row(1));
}

/// Scripts write lines of their own into a log too.
bool isLogWith(const fs::path& file, const std::regex& lineStart) {
  const std::string start = readFileStart(file, 1 << 16);
  const auto isOurs = [&](std::string_view line) {
    return std::regex_search(std::string(line.substr(0, 64)), lineStart);
  };
  return start.find('\0') == std::string::npos &&
         (hasExtension(canonical(file), ".log") || std::ranges::any_of(splitLines(start), isOurs));
}

bool showsTextLog(const fs::path& file) {
  return isLogWith(file, std::regex(R"(^\d{4}-\d\d-\d\d [\d:.]+ (debug|info|warning|error): )"));
}

bool showsJsonLog(const fs::path& file) { return isLogWith(file, std::regex(R"(^\{"event":")")); }

}  // namespace

namespace outputs {

const OutputKind detections{"a list of detections", showsDetections};
const OutputKind crop{"a crop"};
const OutputKind drawnPicture{"a picture with its boxes drawn"};
const OutputKind drawnVideo{"a video with its boxes drawn"};
const OutputKind labels{.name = "a detector's labels", .holdsLabels = true};
const OutputKind labelledPicture{"a picture to label"};
const OutputKind imageFeatures{"a result of image-features"};
const OutputKind madePicture{"a sample picture"};
const OutputKind samples{"a .vec", showsSamples, &mergedSamples};
const OutputKind mergedSamples{"a merged .vec", showsSamples, &samples};
const OutputKind samplesAmongTheirParts{"a merged .vec"};
const OutputKind sampleList{"a list of made pictures", showsSampleList};
const OutputKind contactSheet{"a contact sheet", showsContactSheet};
const OutputKind convertedCascade{"a converted cascade"};
const OutputKind hogModel{"a HOG model"};
const OutputKind figures{"a validation's figures", [](const fs::path& file) {
                           return startHolds(file, {"\"images\":", "\"objects\":", "\"unreadable\":"});
                         }};
const OutputKind report{"a validation's report", [](const fs::path& file) {
                          return startHolds(file, {"<!DOCTYPE html>", "<title>Cascade validation"});
                        }};
const OutputKind tuning{"a table of settings", [](const fs::path& file) {
                          return startHolds(file,
                                            {"\"most_milliseconds\":", "\"unbeaten\":", "\"milliseconds\":"});
                        }};
const OutputKind textLog{"a log", showsTextLog};
const OutputKind jsonLog{"a JSON log", showsJsonLog};

}  // namespace outputs
}  // namespace cascade
