#include "samples/formats/format_table.hpp"

#include <climits>

#include "features/base/files.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// A path and the numbers after it.
struct InfoRecord {
  int line = 0;
  std::string path;
  std::vector<double> numbers;

  bool isComplete() const {
    return !numbers.empty() && 1 + 4 * numbers[0] == static_cast<double>(numbers.size()) &&
           numbers.size() % 4 == 1;
  }
};

/// Paths may hold spaces and numbers, so the numbers are those at the line's end. opencv_createsamples
/// ignores line breaks: a line may also hold several records, or only numbers, which then continue the last
/// record.
void splitRecords(const TextLine& line, const PathFinder& finder, std::vector<InfoRecord>& records) {
  const std::vector<std::string_view> words = splitWords(line.text, " \t,;");
  for (auto start = words.begin(), next = start; next != words.end();) {
    const auto firstNumber =
        std::find_if(next, words.end(), [](std::string_view word) { return numberIn(word).has_value(); });
    InfoRecord record{line.number, {}, {}};
    for (next = firstNumber; next != words.end(); ++next) {
      const std::optional<double> number = numberIn(*next);
      if (!number) break;
      record.numbers.push_back(*number);
    }
    const bool isLast = next == words.end();
    if (!isLast && !record.isComplete()) continue;
    if (firstNumber == start) {
      if (!isLast) continue;
      if (!records.empty() && !records.back().isComplete()) {
        records.back().numbers.insert(records.back().numbers.end(), record.numbers.begin(),
                                      record.numbers.end());
        return;
      }
    } else {
      const std::string_view path(start->begin(), std::prev(firstNumber)->end());
      if (!isLast && (path.size() >= PATH_MAX || !isFile(finder.find(std::string(path))))) continue;
      record.path = path;
    }
    records.push_back(std::move(record));
    start = next;
  }
}

/// An image's name followed by a word that is no number, as in `a.png 1 4 4 2x 24`.
void requireOnlyNumbers(const InfoRecord& record, const PathFinder& finder, const std::string& origin) {
  const std::string_view text = std::string_view(record.path).substr(0, PATH_MAX);
  for (const std::string_view word : splitWords(text, " \t,;")) {
    const std::string path(text.begin(), word.end());
    if (word.find('.') != std::string_view::npos && isFile(finder.find(path))) {
      throw Error("{}: only whole boxes of numbers may follow {}, not \"{}\"", origin, path,
                  shortened(trimmed(text.substr(path.size()))));
    }
  }
}

ImageSet infoList(const fs::path& path, const std::vector<InfoRecord>& records, PathFinder& finder) {
  ImageSet set{std::string(infoListName), {}};
  for (const InfoRecord& record : records) {
    const std::string origin = fmt::format("{}, line {}", path.string(), record.line);
    if (record.path.empty()) throw Error("{}: these numbers belong to no image", origin);
    ImageEntry entry{fmt::format("{}, {}", origin, shortened(record.path)),
                     finder.findOrExplain(record.path, origin), true};
    if (entry.file.empty()) requireOnlyNumbers(record, finder, origin);
    const bool isTitle = !isFile(entry.file) && (record.numbers.empty() || &record == records.data());
    if (record.isComplete()) {
      for (auto box = std::span(record.numbers).subspan(1); !box.empty(); box = box.subspan(4)) {
        entry.objects.push_back({{box[0], box[1], box[2], box[3]}, origin});
      }
    } else if (!isTitle) {
      if (record.numbers.empty()) throw Error("{}: no box count follows {}", origin, record.path);
      throw Error("{}: the box count is {}, so {} numbers should follow it, but {} do", origin,
                  record.numbers[0], 4 * record.numbers[0], record.numbers.size() - 1);
    }
    set.entries.push_back(std::move(entry));
  }
  return set;
}

std::vector<InfoRecord> recordsIn(const std::vector<TextLine>& lines, const PathFinder& finder) {
  std::vector<InfoRecord> records;
  for (const TextLine& line : lines) splitRecords(line, finder, records);
  return records;
}

/// A list in a folder is often written for the folder above its own.
PathFinder finderInFolder(const Document& list, const fs::path& imageRoot) {
  const fs::path folder = list.path().parent_path();
  return {{folder, (folder / "..").lexically_normal(), {}}, imageRoot};
}

}  // namespace

bool isInfoList(Document& document, const FileTree& /*tree*/) {
  std::vector<InfoRecord> records = recordsIn(document.firstLines(), finderInFolder(document, {}));
  std::erase_if(records, [](const InfoRecord& record) { return !isImageName(portablePath(record.path)); });
  const auto hasBoxes = [](const InfoRecord& record) { return record.isComplete() && record.numbers[0] > 0; };
  return std::ranges::any_of(records, hasBoxes) ||
         (!records.empty() && !hasExtension(document.path(), ".csv .tsv") &&
          std::ranges::all_of(records, &InfoRecord::isComplete));
}

void readInfoList(Document& document, Reading& reading) {
  PathFinder finder = finderInFolder(document, reading.options.imageRoot);
  for (ImageEntry& entry :
       infoList(document.path(), recordsIn(readTextLines(document.path()), finder), finder).entries)
    reading.found.push_back({std::move(entry), document.path()});
}

ImageSet readImageList(const fs::path& path, const ReadSettings& options) {
  const std::vector<TextLine> lines = readTextLines(path);
  if (lines.empty()) throw Error("{} lists no images", path.string());

  // Each of OpenCV's tools has its own base for relative paths, and that one is tried first.
  PathFinder fromList({path.parent_path(), {}}, options.imageRoot);
  const std::vector<InfoRecord> records = recordsIn(lines, fromList);
  const auto showsBoxes = [&](const InfoRecord& record) {
    return record.numbers.size() >= 4 || (record.isComplete() && isFile(fromList.find(record.path)));
  };
  if (std::ranges::any_of(records, showsBoxes)) return infoList(path, records, fromList);

  PathFinder fromHere({{}, path.parent_path()}, options.imageRoot);
  PathFinder& finder = options.listFolderFirst ? fromList : fromHere;
  ImageSet set{"list", {}};
  for (const auto& [number, text] : lines) {
    const std::string origin = fmt::format("{}, line {}", path.string(), number);
    set.entries.push_back(
        {fmt::format("{}, {}", origin, shortened(text)), finder.findOrExplain(text, origin)});
  }
  return set;
}

}  // namespace cascade
