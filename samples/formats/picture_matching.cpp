#include "samples/formats/export_steps.hpp"

#include "features/base/files.hpp"
#include "samples/formats/folder_fit.hpp"
#include "samples/formats/path_finder.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct PictureMatch {
  Description* description;
  const PlaceClues* clues;
  const FolderFit* fit;
};

class PictureMatcher {
 public:
  PictureMatcher(const FileTree& tree, const MatchOptions& options) : tree_(tree), options_(options) {}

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
    std::map<const PictureFolder*, int> bestMisfits;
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
    PlaceClues clues;
    std::map<const PictureFolder*, FolderFit> fits = {};
  };

  /// Thousands of descriptions share their clues.
  Source& sourceOf(const Description& description, const fs::path& name) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}", description.group(), name.parent_path().native(),
                                        description.folderHint, description.entry.splits.train);
    auto known = sources_.find(key);
    if (known == sources_.end()) known = sources_.emplace(key, Source{{description, name, tree_}}).first;
    return known->second;
  }

  struct Candidate {
    const fs::path* image;
    const PictureFolder* folder;
  };

  const std::vector<Candidate>& allCandidates(const FileTree::Paths& namesakes) {
    const auto [all, isNew] = candidates_.try_emplace(&namesakes);
    if (!isNew) return all->second;
    for (const fs::path& image : namesakes)
      all->second.push_back(
          {&image, &folders_.try_emplace(image.parent_path().native(), image, tree_).first->second});
    const auto isUnwanted = [&](const Candidate& each) { return !options_.isPreferred(*each.image); };
    if (options_.isPreferred && !std::ranges::all_of(all->second, isUnwanted))
      std::erase_if(all->second, isUnwanted);
    return all->second;
  }

  /// A thousand folders may each have a 0001.jpg, and judging each folder for each annotation would take
  /// long.
  std::vector<Candidate> likelyCandidates(const FileTree::Paths& namesakes, const PlaceClues& clues) {
    const std::vector<Candidate>& all = allCandidates(namesakes);
    constexpr size_t few = 8;
    if (all.size() <= few) return all;
    std::vector<Candidate> likely;
    std::ranges::copy_if(all, std::back_inserter(likely), [&](const Candidate& each) {
      return clues.leadTo(*each.folder) || (!clues.all.empty() && each.folder->words == clues.all) ||
             (!clues.ofFolders.empty() && clues.role == FormatRole::manyPictures &&
              each.folder->words == clues.ofFolders);
    });
    return likely.empty() ? all : likely;
  }

  bool takeFromTree(Description& description, const fs::path& name) {
    const FileTree::Paths& namesakes = tree_.namesakesOf(name);
    if (namesakes.empty()) return false;
    Source& source = sourceOf(description, name);
    const std::vector<Candidate> candidates = likelyCandidates(namesakes, source.clues);
    const auto fitOf = [&](const Candidate& each) -> const FolderFit& {
      return source.fits.try_emplace(each.folder, source.clues, *each.folder).first->second;
    };
    const bool hasEnding = isImageName(name);
    const auto rankOf = [&](const Candidate& each) {
      const FolderFit& fit = fitOf(each);
      const fs::path& image = *each.image;
      const bool sameEnding =
          !hasEnding || lowerCase(image.extension().string()) == lowerCase(name.extension().string());
      return std::tuple(fit.isNamed && sameEnding, !fit.isContradicted, fit.strong, sameEnding,
                        (hasEnding ? image.filename() : image.stem()) == name.filename(), fit.weak);
    };
    const Candidate& best = *std::ranges::max_element(candidates, {}, rankOf);
    // A copied set still has the absolute paths of its original, so then its own pictures come first.
    if (!fitOf(best).isNamed && !name.is_absolute() && takeFromDisk(description, name)) return true;
    const auto rank = rankOf(best);
    for (const Candidate& other : candidates) {
      if (&other == &best || rankOf(other) != rank) continue;
      description.problem =
          fmt::format("{} can be {} or {}. Give them different names, or move one away",
                      description.entry.origin, best.image->string(), other.image->string());
      description.rival = *other.image;
      break;
    }
    description.entry.file = *best.image;
    description.leadsToPicture = fitOf(best).isNamed;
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
      description.leadsToPicture = true;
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
    const PlaceClues& clues = *match.clues;
    const bool othersFitBetter = bestMisfit < fit.misfit();
    if (othersFitBetter && fit.unmet > 0 && (fit.unexplained > 0 || clues.role == FormatRole::onePicture))
      return true;
    // A list only sorts pictures that have their boxes from elsewhere.
    if (clues.role == FormatRole::splitList) return false;
    // The user has said that they are there.
    if (!options_.imageRoot.empty() && isInside(match.description->entry.file, options_.imageRoot))
      return false;
    if (fit.isContradicted || fit.unexplained == 0) return fit.isContradicted;
    if (!clues.splits.any() || !fit.folder->splits.any() || clues.splits == fit.folder->splits) return false;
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
                  "picture, correct its path, or name the folder of the pictures with `image_root`",
                  description.entry.origin, picture.string());
    description.entry.file.clear();
  }

  const FileTree& tree_;
  const MatchOptions& options_;
  std::map<std::string, PictureFolder> folders_;
  std::map<const FileTree::Paths*, std::vector<Candidate>> candidates_;
  std::map<std::string, Source> sources_;
  std::vector<PictureMatch> matches_;
  mutable std::optional<Splits> splitsOfFolders_;
};

}  // namespace

void matchPictures(std::span<Description> descriptions, const FileTree& tree, const MatchOptions& options) {
  PictureMatcher matcher(tree, options);
  for (Description& description : descriptions) matcher.propose(description);
  matcher.settle();
}

}  // namespace cascade
