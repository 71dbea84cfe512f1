// Which pictures a data.yaml or an obj.data gives to each split.

#include "features/base/files.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Empty if it is not found.
fs::path placeOf(const SplitSource& source, const YoloSettings& index, const fs::path& imageRoot) {
  const fs::path home = index.file.parent_path();
  const fs::path named = portablePath(source.path);
  const fs::path whole = (fs::path(portablePath(index.root)) / named).lexically_normal();
  std::vector<fs::path> places = tailsBelow(home, named.is_absolute() || index.root.empty() ? named : whole);
  // Roboflow writes ../train for a folder beside the file, and a copied set still names its original.
  const bool staysHome = isInside(home / whole, home) || (index.isNamed && *named.begin() != "..");
  places.insert(staysHome ? places.begin() : places.end(), home / whole);
  places.insert(places.end(), {home / named, home / ".." / whole, whole});
  if (!imageRoot.empty()) std::ranges::move(tailsBelow(imageRoot, whole), std::back_inserter(places));
  const auto found = std::ranges::find_if(
      places, [](const fs::path& place) { return isThere(place.empty() ? "." : place); });
  return found == places.end() ? fs::path() : (found->empty() ? "." : *found).lexically_normal();
}

void addListed(const fs::path& list, const Description& blank, const YoloSettings& index, Reading& reading,
               std::vector<Description>& listed) {
  const fs::path home = index.file.parent_path();
  const fs::path& imageRoot = reading.options.imageRoot;
  PathFinder finder({list.parent_path(), rootOf(index), home, home / ".."},
                    imageRoot.empty() ? rootOf(index) / "." : imageRoot);
  reading.set.annotationFiles.push_back(list);
  for (const auto& [number, text] : readTextLines(list)) {
    if (!isImageName(portablePath(text))) continue;
    Description& picture = listed.emplace_back(blank);
    const std::string origin = fmt::format("{}, line {}", list.string(), number);
    picture.entry.origin = fmt::format("{}, {}", origin, shortened(text));
    try {
      picture.entry.file = finder.findOrExplain(text, origin).lexically_normal();
    } catch (const Error& error) {
      picture.problem = error.what();
    }
  }
}

bool describeOneSet(const YoloSettings& a, const YoloSettings& b) {
  const auto sameSource = [](const SplitSource& x, const SplitSource& y) {
    return x.splits == y.splits && x.path == y.path;
  };
  return a.names.byNumber == b.names.byNumber && std::ranges::equal(a.sources, b.sources, sameSource);
}

/// One for each folder: the one of the usual name, or any if they all agree.
std::vector<YoloSettings> chosenIndexes(std::span<Document> documents) {
  std::map<fs::path, std::vector<YoloSettings>> byFolder;
  for (const Document& document : documents)
    byFolder[document.path().parent_path()].push_back(readYoloSettings(document.path()));
  std::vector<YoloSettings> chosen;
  for (auto& [folder, indexes] : byFolder) {
    const auto isUsual = [](const YoloSettings& index) {
      return isAmong(lowerCase(index.file.filename().string()), "data.yaml obj.data");
    };
    const auto usual = std::ranges::find_if(indexes, isUsual);
    const YoloSettings& first = chosen.emplace_back(usual == indexes.end() ? indexes.front() : *usual);
    for (const YoloSettings& other : indexes) {
      if (!isUsual(first) && !describeOneSet(first, other))
        throw Error("{} and {} describe different data sets. Name the one to use", first.file.string(),
                    other.file.string());
    }
  }
  return chosen;
}

/// A description without boxes for each listed picture, and one with a problem for a split that is not found.
std::vector<Description> listedPictures(const YoloSettings& index, Reading& reading) {
  std::vector<Description> listed;
  std::vector<Description> unfound;
  std::map<fs::path, std::string> spellings;
  Splits found;
  for (const SplitSource& source : index.sources) {
    Description blank{{.origin = source.origin, .file = {}, .splits = source.splits}, index.file};
    const fs::path place = placeOf(source, index, reading.options.imageRoot);
    const std::string spelling = plainPath(portablePath(source.path)).string();
    // Two paths that were cut down to one place cannot both be right.
    if (place.empty() || spellings.emplace(plainPath(place), spelling).first->second != spelling) {
      blank.problem = fmt::format("{}: there is no {}. Correct the path, which is taken from {}",
                                  source.origin, shortened(source.path), plainPath(rootOf(index)).string());
      unfound.push_back(blank);
      continue;
    }
    found |= source.splits;
    if (!isFolder(place)) {
      addListed(place, blank, index, reading, listed);
      continue;
    }
    for (const FileTree folder(place); const fs::path& image : folder.images()) {
      listed.push_back(blank);
      listed.back().entry.file = image;
    }
  }
  // Exports name a test split whether or not they have one.
  std::ranges::copy_if(unfound, std::back_inserter(listed),
                       [&](const Description& split) { return split.entry.splits.train || !found.heldOut; });
  return listed;
}

}  // namespace

bool isYoloIndex(Document& document, const FileTree& /*tree*/) {
  return mayHoldYoloSettings(document.path()) && !readYoloSettings(document.path()).sources.empty();
}

void readYoloIndexes(std::span<Document> documents, Reading& reading) {
  reading.indexes = chosenIndexes(documents);
  for (YoloSettings& index : reading.indexes) {
    index.isNamed = documents.front().isNamed();
    std::ranges::move(listedPictures(index, reading), std::back_inserter(reading.found));
  }
}

}  // namespace cascade
