// Which picture of the truth a name in a detector's results means.

#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/formats/result_listing.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

using PicturePlaces = std::vector<std::optional<PicturePlace>>;

bool isAllDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// In lower case, and a number without the zeros before it, which an id loses.
std::string keyOfStem(const std::string& stem) {
  return isAllDigits(stem) ? stem.substr(std::min(stem.find_first_not_of('0'), stem.size() - 1))
                           : lowerCase(stem);
}

int sharedFolderCount(const fs::path& first, const fs::path& second) {
  std::set<std::string> names;
  for (const fs::path& part : first.relative_path()) names.insert(lowerCase(part.string()));
  return static_cast<int>(std::ranges::count_if(
      second, [&](const fs::path& part) { return names.erase(lowerCase(part.string())) > 0; }));
}

/// As train/1.jpg and test/1.jpg are.
bool areOfOtherSplits(const fs::path& first, const fs::path& second) {
  return hasBareSplitName(first) && hasBareSplitName(second) && splitsNamedBy(first) != splitsNamedBy(second);
}

/// A picture that a name may mean.
struct PictureClaim {
  PicturePlace place;
  int fit = 0;  ///< how many folders the two paths share

  static constexpr int exact = INT32_MAX;
};

class TruthPictures {
 public:
  explicit TruthPictures(const ImageSet& truth) : truth_(truth) {
    for (size_t i = 0; i < truth.entries.size(); ++i) {
      const ImageEntry& entry = truth.entries[i];
      folders_.push_back(entry.file.empty() ? fs::path() : plainPath(entry.file).parent_path());
      if (!entry.id.empty()) byId_.emplace(entry.id, i);
      if (entry.file.empty()) continue;
      const int64_t frame = frameOfEntry(entry);
      byStem_.emplace(Key(keyOfStem(entry.file.stem().string()), frame), i);
      if (isFile(entry.file)) byFile_.emplace(Key(fs::canonical(entry.file), frame), i);
    }
  }

  const fs::path& folderOf(const PicturePlace& place) const { return folders_[place.first]; }
  std::string nameOf(const PicturePlace& place) const { return nameOfEntry(place.first); }

  std::optional<PicturePlace> withId(const NamedPicture& picture) const {
    const auto [first, end] = byId_.equal_range(picture.name);
    if (first == end) return std::nullopt;
    if (std::next(first) != end) {
      throw Error(
          "{}: both {} and {} have the image id {}. Give the one COCO file that the results are for as the "
          "truth",
          picture.origin, nameOfEntry(first->second), nameOfEntry(std::next(first)->second),
          shortened(picture.name));
    }
    return PicturePlace(first->second, std::nullopt);
  }

  /// Of a file that is there.
  std::optional<PictureClaim> atPath(const fs::path& file, std::optional<int64_t> frame) const {
    const std::vector<PicturePlace> places = placesIn(byFile_, fs::canonical(file), frame);
    return places.empty() ? std::nullopt : std::optional(PictureClaim{places.front(), PictureClaim::exact});
  }

  /// The one whose name, and then whose folders, are most like `path`.
  std::optional<PictureClaim> namesake(const fs::path& path, std::optional<int64_t> frame,
                                       PictureNaming naming, const std::string& origin) const {
    const std::string name = path.filename().string();
    const std::string stem = isImageName(path) || frame ? path.stem().string() : name;
    std::multimap<std::pair<int, int>, PicturePlace, std::greater<>> ranked;
    for (const std::string& key : std::set{keyOfStem(stem), keyOfStem(name)}) {
      for (const PicturePlace& place : placesIn(byStem_, key, frame)) {
        const fs::path& file = truth_.entries[place.first].file;
        const bool hasStem = lowerCase(file.stem().string()) == lowerCase(stem) || file.stem() == name;
        if ((!hasStem && naming != PictureNaming::imageId) ||
            areOfOtherSplits(path.parent_path(), folderOf(place)))
          continue;
        const int likeness = (file.filename() == name ? 2 : 0) + (file.stem() == stem ? 1 : 0);
        ranked.emplace(std::pair(sharedFolderCount(path.parent_path(), folderOf(place)), likeness), place);
      }
    }
    if (ranked.empty()) return std::nullopt;
    const auto& [rank, best] = *ranked.begin();
    if (ranked.count(rank) > 1) {
      throw Error(
          "{}: {} can be {} or {}. Validate on one folder at a time, or give the results the pictures' "
          "folders",
          origin, shortened(path.string()), nameOf(best), nameOf(std::next(ranked.begin())->second));
    }
    return PictureClaim{best, rank.first};
  }

 private:
  /// A name, and the number of a frame or one of the two values below.
  using Key = std::pair<std::string, int64_t>;
  static constexpr int64_t stillPicture = -1;
  static constexpr int64_t allFrames = -2;

  /// An annotated video has an entry for each frame, whose origin ends in its number.
  static int64_t frameOfEntry(const ImageEntry& entry) {
    if (kindOf(entry.file) != FileKind::video) return stillPicture;
    if (!entry.frame.owner) return allFrames;
    return static_cast<int64_t>(numberIn(splitWords(entry.origin).back()).value_or(stillPicture));
  }

  std::string nameOfEntry(size_t entry) const {
    const ImageEntry& its = truth_.entries[entry];
    return its.file.empty() || its.frame.owner ? its.origin : its.file.string();
  }

  static std::vector<PicturePlace> placesIn(const std::multimap<Key, size_t>& index, const std::string& name,
                                            std::optional<int64_t> frame) {
    std::vector<PicturePlace> places;
    for (auto [each, end] = index.equal_range({name, frame.value_or(stillPicture)}); each != end; ++each)
      places.emplace_back(each->second, std::nullopt);
    for (auto [each, end] = index.equal_range({name, allFrames}); frame && each != end; ++each)
      places.emplace_back(each->second, frame);
    return places;
  }

  const ImageSet& truth_;
  std::vector<fs::path> folders_;
  std::multimap<std::string, size_t> byId_;
  std::multimap<Key, size_t> byStem_, byFile_;
};

/// Takes the frame's number off a name such as clip.mp4#12.
std::optional<int64_t> takeFrameNumber(std::string& name) {
  const size_t mark = name.rfind('#');
  if (mark == std::string::npos || !isAllDigits(name.substr(mark + 1)) || name.size() - mark > 12 ||
      kindOf(name.substr(0, mark)) != FileKind::video)
    return std::nullopt;
  const int64_t frame = std::stoll(name.substr(mark + 1));
  name.resize(mark);
  return frame;
}

/// A name is a path to the picture itself, from here or from the results, or else it is that of a copy.
std::vector<std::optional<PictureClaim>> claimsOfNames(const ResultListing& listing,
                                                       const TruthPictures& truth) {
  std::vector<std::optional<PictureClaim>> claims(listing.pictures.size());
  std::vector<bool> leadsToFile(claims.size());
  const PathFinder finder({".", listing.files.front().parent_path()}, {});
  for (size_t i = 0; i < claims.size() && listing.naming == PictureNaming::path; ++i) {
    std::string name = listing.pictures[i].name;
    const std::optional<int64_t> frame = takeFrameNumber(name);
    const fs::path file = finder.find(name);
    leadsToFile[i] = isFile(file);
    if (leadsToFile[i]) claims[i] = truth.atPath(file, frame);
  }
  const bool pathsHold = std::ranges::any_of(claims, &std::optional<PictureClaim>::has_value);
  for (size_t i = 0; i < claims.size(); ++i) {
    if (pathsHold && leadsToFile[i]) continue;
    std::string name = portablePath(listing.pictures[i].name);
    const std::optional<int64_t> frame = takeFrameNumber(name);
    claims[i] = truth.namesake(name, frame, listing.naming, listing.pictures[i].origin);
  }
  return claims;
}

PicturePlaces placesByName(const ResultListing& listing, const TruthPictures& truth) {
  const std::vector<std::optional<PictureClaim>> claims = claimsOfNames(listing, truth);
  // Results on several folders may have the same names in each. The folder that fits best is the one meant.
  std::map<fs::path, int> bestFits;
  for (const std::optional<PictureClaim>& claim : claims) {
    if (!claim || claim->fit == PictureClaim::exact) continue;
    int& best = bestFits[truth.folderOf(claim->place)];
    best = std::max(best, claim->fit);
  }
  PicturePlaces places(claims.size());
  std::map<PicturePlace, size_t> owners;
  for (size_t i = 0; i < claims.size(); ++i) {
    const std::optional<PictureClaim>& claim = claims[i];
    if (!claim || claim->fit < bestFits[truth.folderOf(claim->place)]) continue;
    places[i] = claim->place;
    if (const auto [owner, isNew] = owners.try_emplace(claim->place, i); !isNew) {
      const NamedPicture& first = listing.pictures[owner->second];
      throw Error("both {} ({}) and {} ({}) can mean {}. Keep the results of one", shortened(first.name),
                  first.origin, shortened(listing.pictures[i].name), listing.pictures[i].origin,
                  truth.nameOf(claim->place));
    }
  }
  return places;
}

/// pycocotools wants the truth's ids. Ultralytics gives the stems of the files, as numbers where they are.
PicturePlaces placesById(const ResultListing& listing, const TruthPictures& truth, const Log& log) {
  const auto missingIn = [](const PicturePlaces& places) {
    return std::ranges::find_if_not(places, &std::optional<PicturePlace>::has_value) - places.begin();
  };
  PicturePlaces byId;
  for (const NamedPicture& picture : listing.pictures) byId.push_back(truth.withId(picture));
  if (missingIn(byId) == std::ssize(byId)) {
    try {
      if (const PicturePlaces byStem = placesByName(listing, truth);
          missingIn(byStem) == std::ssize(byStem) && byStem != byId)
        log.warn(
            "each image_id in {} is taken for the truth's id, though it is also another picture's name. If "
            "those are meant, give each box a file_name",
            listing.path.string());
    } catch (const Error&) {
      return byId;  // the names are no second reading
    }
    return byId;
  }
  PicturePlaces byStem = placesByName(listing, truth);
  // Numbers that fit only in part are most likely the ids of another file, which fit by chance.
  const auto isNumber = [](const NamedPicture& picture) { return isAllDigits(picture.name); };
  if (missingIn(byStem) < std::ssize(byStem) && std::ranges::all_of(listing.pictures, isNumber)) {
    const NamedPicture& stranger = listing.pictures[std::max(missingIn(byId), missingIn(byStem))];
    throw Error(
        "{}: the image_id {} is unknown. All must be ids of the truth, or all the names of its pictures. "
        "Give the COCO file that the results are for as the truth",
        stranger.origin, shortened(stranger.name));
  }
  return byStem;
}

}  // namespace

PicturePlaces placeResults(const ResultListing& listing, const ImageSet& truth, const Log& log) {
  const TruthPictures pictures(truth);
  return listing.naming == PictureNaming::imageId ? placesById(listing, pictures, log)
                                                  : placesByName(listing, pictures);
}

}  // namespace cascade
