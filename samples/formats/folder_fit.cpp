#include "samples/formats/folder_fit.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

int countShared(const Words& a, const Words& b) {
  return static_cast<int>(
      std::ranges::count_if(a, [&](const std::string& word) { return b.contains(word); }));
}

int countMissing(const Words& wanted, const Words& among) {
  return static_cast<int>(wanted.size()) - countShared(wanted, among);
}

int sharedStart(const fs::path& a, const fs::path& b) {
  return static_cast<int>(
      std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first));
}

int sharedEnd(fs::path a, fs::path b) {
  int count = 0;
  for (; a.has_filename() && a.filename() == b.filename(); ++count) {
    a = a.parent_path();
    b = b.parent_path();
  }
  return count;
}

/// Only the end of such a path says anything about this machine.
bool startsElsewhere(const fs::path& name) {
  return name.is_absolute() || name.native().starts_with("..") ||
         name.native().find(':') != std::string::npos;
}

/// Those of the last folder that has any.
Words innermostWords(fs::path path) {
  for (; path.has_filename(); path = path.parent_path()) {
    if (Words words = distinctiveWords(path.filename()); !words.empty()) return words;
  }
  return {};
}

/// Whether one ends above the other in the same layout, as cam2 does above cam2/night.
bool areNested(const fs::path& a, const fs::path& b) {
  const Words endOfA = innermostWords(a);
  const Words endOfB = innermostWords(b);
  return !endOfA.empty() && !endOfB.empty() && countShared(endOfA, endOfB) == 0 &&
         (countMissing(endOfA, distinctiveWords(b)) == 0 || countMissing(endOfB, distinctiveWords(a)) == 0);
}

/// Whether they are two of a series, as cam1 and cam2 are.
bool differInNumberOnly(const fs::path& a, const fs::path& b) {
  const auto lettersOf = [](const Words& words) {
    Words letters;
    for (std::string word : words) {
      std::erase_if(word, [](unsigned char letter) { return std::isdigit(letter) != 0; });
      letters.insert(word);
    }
    return letters;
  };
  const Words endOfA = innermostWords(a);
  const Words endOfB = innermostWords(b);
  return endOfA != endOfB && lettersOf(endOfA) == lettersOf(endOfB);
}

/// Whether a folder of sidecars mirrors another folder than that of the pictures, as labels/day does beside
/// images/night. The two halves themselves may have any names.
bool mirrorsAnother(const fs::path& sidecars, const fs::path& pictures) {
  fs::path common;
  for (auto part = sidecars.begin(); std::distance(sidecars.begin(), part) < sharedStart(sidecars, pictures);
       ++part)
    common /= *part;
  const fs::path a = sidecars.lexically_relative(common);
  const fs::path b = pictures.lexically_relative(common);
  const Words belowA = distinctiveWords(a.lexically_relative(*a.begin()));
  const Words belowB = distinctiveWords(b.lexically_relative(*b.begin()));
  if (differInNumberOnly(a, b)) return true;
  if (belowA.empty() || belowB.empty()) return false;
  return areNested(a, b) || (countMissing(belowA, belowB) > 0 && countMissing(belowB, belowA) > 0);
}

}  // namespace

PictureFolder::PictureFolder(const fs::path& image, const FileTree& tree)
    : path(plainPath(image.parent_path())),
      fromTop(tree.folderOf(image)),
      words(distinctiveWords(fromTop)),
      splits(splitsNamedBy(fromTop)) {}

PlaceClues::PlaceClues(const Description& description, const fs::path& name, const FileTree& tree)
    : role(description.isSidecar ? FormatRole::onePicture : description.format->role),
      home(plainPath(description.source.parent_path())),
      namedFolder(name.parent_path().lexically_normal()),
      ownName(description.isSidecar ? "" : description.source.stem()),
      literalFolders{plainPath(home / namedFolder).native()},
      ofName(distinctiveWords(startsElsewhere(name) ? namedFolder.filename() : namedFolder)),
      ofFolders(distinctiveWords(tree.folderOf(description.source))),
      hint(distinctiveWords(description.folderHint)) {
  for (const fs::path& base : {home / "..", tree.top()}) {
    if (!namedFolder.empty()) literalFolders.push_back(plainPath(base / namedFolder).native());
  }
  const fs::path said = tree.folderOf(description.source) / ownName;
  splits = description.entry.splits.any() ? description.entry.splits : splitsNamedBy(said);
  ofFolders.insert(ofName.begin(), ofName.end());
  // The folder that a picture's own file states is often out of date.
  if (!description.isSidecar) ofFolders.insert(hint.begin(), hint.end());
  all = distinctiveWords(said);
  all.insert(ofFolders.begin(), ofFolders.end());
}

bool PlaceClues::leadTo(const PictureFolder& folder) const {
  return std::ranges::count(literalFolders, folder.path.native()) > 0;
}

FolderFit::FolderFit(const PlaceClues& clues, const PictureFolder& candidate)
    : folder(&candidate), isNamed(clues.leadTo(candidate)) {
  const Words& words = candidate.words;
  if (!isNamed) {
    unexplained = countMissing(words, clues.all);
    unmet = countMissing(clues.ofFolders, words);
    const bool hasOtherName =
        unexplained > 0 && !startsElsewhere(clues.namedFolder) && countMissing(clues.ofName, words) > 0;
    isContradicted = hasOtherName || areNested(clues.namedFolder, candidate.fromTop) ||
                     differInNumberOnly(clues.namedFolder.empty() ? clues.ownName : clues.namedFolder,
                                        candidate.fromTop) ||
                     (clues.role == FormatRole::onePicture && mirrorsAnother(clues.home, candidate.path));
  }
  strong = {sharedEnd(candidate.path, clues.namedFolder), countShared(words, clues.all), -unexplained};
  weak = {countShared(words, clues.hint), sharedStart(candidate.path, clues.home),
          sharedEnd(candidate.path, clues.home),
          isAmong(lowerCase(candidate.path.filename().string()), imageFolderWords) ? 1 : 0};
}

}  // namespace cascade
