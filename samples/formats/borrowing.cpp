#include "samples/formats/export_steps.hpp"

#include "samples/formats/format_table.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/formats/surroundings.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Where the pictures of one annotation file, or of one folder of sidecars, were found.
struct Landings {
  size_t all = 0;
  size_t here = 0;
  size_t elsewhere = 0;

  bool nearlyAllHere() const { return 10 * here >= 9 * all; }
};

bool hasStatedEnding(const Description& each) {
  const fs::path name = portablePath(each.name);
  return !isImageName(name) ||
         lowerCase(name.extension().string()) == lowerCase(each.entry.file.extension().string());
}

/// An info list that gives a crop as one box, or a background as none, says nothing that the folder does not.
bool addsNothing(const Description& each, Purpose purpose) {
  const std::vector<Annotation>& objects = each.entry.objects;
  return each.format->name == infoListName &&
         (seeksObjects(purpose) ? objects.size() == 1 && objects[0].box.tl() == cv::Point2d()
                                : objects.empty());
}

}  // namespace

void keepOwnAmongBorrowed(std::vector<Description>& descriptions, const fs::path& folder, Purpose purpose) {
  const FolderTest isOwn(folder);
  const bool isPart = isPartOfExport(folder);
  const auto isHere = [&](const Description& each) {
    return (isOwn(each.entry.file) || isOwn(each.rival)) && (isPart || hasStatedEnding(each));
  };
  std::map<std::string, Landings> groups;
  bool addsAnything = false;
  for (const Description& each : descriptions) {
    if (isOwn(each.source)) continue;
    Landings& group = groups[each.group()];
    ++group.all;
    group.here += isHere(each) ? 1 : 0;
    group.elsewhere += !each.entry.file.empty() && !isOwn(each.entry.file) && !isHere(each) ? 1 : 0;
    addsAnything |= isHere(each) && !addsNothing(each, purpose);
  }
  // A folder of any other name needs a path that leads to it, or annotations that nearly all fit it and no
  // other.
  const auto fitsByNames = [&](const std::string& source, const Landings& group) {
    if (group.elsewhere > 0 || 2 * group.here < group.all) return false;
    if (group.nearlyAllHere() || !seeksObjects(purpose)) return group.nearlyAllHere();
    throw Error(
        "{} of the {} annotations in {} have the names of pictures in {}, so they may be theirs. Name the "
        "folder above both to use them, or the pictures themselves to take those whole",
        group.here, group.all, source, folder.string());
  };
  std::erase_if(descriptions, [&](const Description& each) {
    if (isOwn(each.source)) return false;
    const Landings& group = groups[each.group()];
    // A missing picture would have been here, if all the others of its group are.
    const bool wouldBeHere = each.entry.file.empty() && group.here > 0 && group.elsewhere == 0;
    if (!addsAnything || !(isHere(each) || wouldBeHere)) return true;
    if (isPart || each.leadsToPicture || each.name.empty()) return false;
    return (wouldBeHere && !group.nearlyAllHere()) || !fitsByNames(each.group(), group);
  });
}

}  // namespace cascade
