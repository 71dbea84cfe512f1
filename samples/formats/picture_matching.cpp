#include "samples/formats/picture_matching.hpp"

#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/io/files.hpp"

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

/// Whether a folder of sidecars mirrors another folder than that of the pictures, as labels/cam2 does beside
/// images/cam1. Two plain siblings may have any names.
bool mirrorsAnother(const fs::path& sidecars, const fs::path& pictures) {
  fs::path common;
  for (auto part = sidecars.begin(); std::distance(sidecars.begin(), part) < sharedStart(sidecars, pictures);
       ++part)
    common /= *part;
  const fs::path a = sidecars.lexically_relative(common);
  const fs::path b = pictures.lexically_relative(common);
  const auto differ = [](const Words& x, const Words& y) {
    return countMissing(x, y) > 0 && countMissing(y, x) > 0;
  };
  const auto belowFirst = [](const fs::path& path) {
    return distinctiveWords(path.lexically_relative(*path.begin()));
  };
  if (!a.has_parent_path() || !b.has_parent_path()) return areNested(a, b);
  return areNested(a, b) || differ(belowFirst(a), belowFirst(b)) ||
         differ(innermostWords(a), innermostWords(b));
}

/// What a description says of where its picture is.
struct Clues {
  Clues(const Description& description, const fs::path& name, const FileTree& tree)
      : role(description.isSidecar ? FormatRole::onePicture : description.format->role),
        home(plainPath(description.source.parent_path())),
        namedFolder(name.parent_path().lexically_normal()),
        ofName(distinctiveWords(startsElsewhere(name) ? namedFolder.filename() : namedFolder)),
        ofFolders(distinctiveWords(tree.folderOf(description.source))),
        hint(distinctiveWords(description.folderHint)) {
    const bool isSidecar = description.isSidecar;
    const fs::path said = tree.folderOf(description.source) / (isSidecar ? "" : description.source.stem());
    splits = description.entry.splits.any() ? description.entry.splits : splitsNamedBy(said);
    ofFolders.insert(ofName.begin(), ofName.end());
    // The folder that a picture's own file states is often out of date.
    if (!isSidecar) ofFolders.insert(hint.begin(), hint.end());
    all = distinctiveWords(said);
    all.insert(ofFolders.begin(), ofFolders.end());
  }

  FormatRole role;
  fs::path home;
  fs::path namedFolder;
  Words ofName;
  Words ofFolders;  ///< those of the name, and of the folder that the annotation is in
  Words hint;
  Words all;  ///< also those of the annotation file's name
  Splits splits;
};

/// How well a folder of pictures suits a description's clues.
struct FolderFit {
  FolderFit(const Clues& clues, const fs::path& image, const FileTree& tree)
      : folder(plainPath(image.parent_path())), splits(splitsNamedBy(tree.folderOf(image))) {
    const Words words = distinctiveWords(tree.folderOf(image));
    const auto isAt = [&](const fs::path& base) { return plainPath(base / clues.namedFolder) == folder; };
    isNamed =
        isAt(clues.home) || (!clues.namedFolder.empty() && (isAt(clues.home / "..") || isAt(tree.top())));
    unexplained = isNamed ? 0 : countMissing(words, clues.all);
    unmet = isNamed ? 0 : countMissing(clues.ofFolders, words);
    const bool hasOtherName =
        unexplained > 0 && !startsElsewhere(clues.namedFolder) && countMissing(clues.ofName, words) > 0;
    isContradicted =
        !isNamed && (hasOtherName || areNested(clues.namedFolder, tree.folderOf(image)) ||
                     (clues.role == FormatRole::onePicture && mirrorsAnother(clues.home, folder)));
    strong = {sharedEnd(folder, clues.namedFolder), countShared(words, clues.all), -unexplained};
    weak = {countShared(words, clues.hint), sharedStart(folder, clues.home), sharedEnd(folder, clues.home),
            isAmong(lowerCase(folder.filename().string()), imageFolderWords) ? 1 : 0};
  }

  int misfit() const { return unexplained + unmet; }

  fs::path folder;
  Splits splits;
  bool isNamed = false;            ///< the name leads here as it is written
  int unexplained = 0;             ///< words of the folder that the clues lack
  int unmet = 0;                   ///< words of the clues that the folder lacks
  bool isContradicted = false;     ///< the clues speak of another folder
  std::array<int, 3> strong = {};  ///< these outrank a file's extension and letter case
  std::array<int, 4> weak = {};
};

struct PictureMatch {
  Description* description;
  const Clues* clues;
  const FolderFit* fit;
};

class PictureMatcher {
 public:
  explicit PictureMatcher(const FileTree& tree) : tree_(tree) {}

  /// Takes the picture that suits the description best, by itself.
  void propose(Description& description) {
    if (description.name.empty()) return;
    for (const std::string& spelling : {description.name, description.formerName}) {
      const fs::path name = portablePath(spelling);
      if (name.has_filename() && (takeFromTree(description, name) || takeFromDisk(description, name))) return;
    }
  }

  /// Takes back the pictures that other descriptions have a better claim to.
  void settle() {
    std::map<fs::path, std::vector<const PictureMatch*>> byPicture;
    std::map<fs::path, int> bestMisfits;
    for (const PictureMatch& match : matches_) {
      byPicture[match.description->entry.file].push_back(&match);
      int& best = bestMisfits.try_emplace(match.fit->folder, INT32_MAX).first->second;
      best = std::min(best, match.fit->misfit());
    }
    for (const auto& [picture, claims] : byPicture) {
      std::vector<const PictureMatch*> beaten;
      for (const PictureMatch* match : claims) {
        const auto beats = [&](const PictureMatch* other) {
          return other != match && outranks(*other, *match);
        };
        if (std::ranges::any_of(claims, beats) || isMisplaced(*match, bestMisfits[match->fit->folder]))
          beaten.push_back(match);
      }
      for (const PictureMatch* match : beaten) withdraw(*match, picture);
    }
  }

 private:
  struct Source {
    Clues clues;
    std::map<std::string, FolderFit> fits = {};
  };

  /// Thousands of descriptions share their clues.
  Source& sourceOf(const Description& description, const fs::path& name) {
    const bool isSidecar = description.isSidecar;
    const std::string key = fmt::format(
        "{}\n{}\n{}\n{}", (isSidecar ? description.source.parent_path() : description.source).native(),
        name.parent_path().native(), description.folderHint, description.entry.splits.train);
    auto known = sources_.find(key);
    if (known == sources_.end()) known = sources_.emplace(key, Source{{description, name, tree_}}).first;
    return known->second;
  }

  bool takeFromTree(Description& description, const fs::path& name) {
    const FileTree::Paths& candidates = tree_.namesakesOf(name);
    if (candidates.empty()) return false;
    Source& source = sourceOf(description, name);
    const auto fitOf = [&](const fs::path& image) -> const FolderFit& {
      return source.fits.try_emplace(image.parent_path().native(), source.clues, image, tree_).first->second;
    };
    const bool hasEnding = isImageName(name);
    const auto rankOf = [&](const fs::path& image) {
      const FolderFit& fit = fitOf(image);
      const bool sameEnding =
          !hasEnding || lowerCase(image.extension().string()) == lowerCase(name.extension().string());
      return std::tuple(fit.isNamed && sameEnding, !fit.isContradicted, fit.strong, sameEnding,
                        (hasEnding ? image.filename() : image.stem()) == name.filename(), fit.weak);
    };
    const fs::path& best = *std::ranges::max_element(candidates, {}, rankOf);
    // A copied set still has the absolute paths of its original, so then its own pictures come first.
    if (!fitOf(best).isNamed && !name.is_absolute() && takeFromDisk(description, name)) return true;
    const auto rank = rankOf(best);
    for (const fs::path& other : candidates) {
      if (&other == &best || rankOf(other) != rank) continue;
      description.problem = fmt::format("{} can be {} or {}. Give them different names, or move one away",
                                        description.entry.origin, best.string(), other.string());
      break;
    }
    description.entry.file = best;
    matches_.push_back({&description, &source.clues, &fitOf(best)});
    return true;
  }

  /// For a path that leads out of the folder that is read.
  static bool takeFromDisk(Description& description, const fs::path& name) {
    if (!name.has_parent_path()) return false;
    for (const char* base : {".", ".."}) {
      const fs::path file = (description.source.parent_path() / base / name).lexically_normal();
      if (!isFile(file)) continue;
      description.entry.file = file;
      return true;
    }
    return false;
  }

  /// Whether `match` must leave a picture to `other`. Equal claims of two files are compared later, by their
  /// boxes.
  static bool outranks(const PictureMatch& other, const PictureMatch& match) {
    const Description& theirs = *other.description;
    const Description& ours = *match.description;
    if (match.clues->role == FormatRole::manyPictures && theirs.source == ours.source) {
      const bool sameName = theirs.name == ours.name && theirs.folderHint == ours.folderHint;
      const auto claim = [](const PictureMatch& each) {
        const Description& description = *each.description;
        return std::pair(-each.fit->misfit(), fs::path(portablePath(description.name)).filename() ==
                                                  description.entry.file.filename());
      };
      return !sameName && !(other.fit->isNamed && match.fit->isNamed && claim(other) == claim(match)) &&
             claim(other) >= claim(match);
    }
    if (match.clues->role != FormatRole::onePicture) return match.fit->unexplained > other.fit->unexplained;
    const auto hasOwnName = [](const Description& description) {
      return lowerCase(description.entry.file.stem().string()) ==
             lowerCase(description.source.stem().string());
    };
    return std::pair(hasOwnName(theirs), -other.fit->misfit()) >
           std::pair(hasOwnName(ours), -match.fit->misfit());
  }

  /// `bestMisfit` is that of the annotations that suit the picture's folder best.
  bool isMisplaced(const PictureMatch& match, int bestMisfit) const {
    const FolderFit& fit = *match.fit;
    const Clues& clues = *match.clues;
    const bool othersFitBetter = bestMisfit < fit.misfit();
    if (othersFitBetter && fit.unmet > 0 && (fit.unexplained > 0 || clues.role == FormatRole::onePicture))
      return true;
    // A list only sorts pictures that have their boxes from elsewhere.
    if (clues.role == FormatRole::splitList) return false;
    if (fit.isContradicted || fit.unexplained == 0) return fit.isContradicted;
    if (!clues.splits.any() || !fit.splits.any() || clues.splits == fit.splits) return false;
    // A train.json and a val.json may divide one folder that is called train.
    return !othersFitBetter || fit.unmet > 0 || hasFolderFor(clues.splits);
  }

  bool hasFolderFor(Splits splits) const {
    if (!splitsOfFolders_) {
      Splits& found = splitsOfFolders_.emplace();
      for (const fs::path& image : tree_.images()) found |= splitsNamedBy(tree_.folderOf(image));
    }
    return splits.train ? splitsOfFolders_->train : splitsOfFolders_->heldOut;
  }

  static void withdraw(const PictureMatch& match, const fs::path& picture) {
    Description& description = *match.description;
    description.problem =
        match.clues->role != FormatRole::manyPictures
            ? ""
            : fmt::format(
                  "{}: this picture is not there, and {} seems to be another of that name. Restore the "
                  "picture, or correct its path",
                  description.entry.origin, picture.string());
    description.entry.file.clear();
  }

  const FileTree& tree_;
  std::map<std::string, Source> sources_;
  std::vector<PictureMatch> matches_;
  mutable std::optional<Splits> splitsOfFolders_;
};

}  // namespace

void matchPictures(std::span<Description> descriptions, const FileTree& tree) {
  PictureMatcher matcher(tree);
  for (Description& description : descriptions) matcher.propose(description);
  matcher.settle();
}

Words wordsSaidBy(const Description& description, const FileTree& tree) {
  return Clues(description, portablePath(description.name), tree).all;
}

}  // namespace cascade
