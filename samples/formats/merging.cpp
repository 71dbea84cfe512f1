#include "samples/formats/export_steps.hpp"

#include <set>

#include "samples/formats/format_table.hpp"

namespace cascade {
namespace {

using Claims = std::vector<Description*>;

bool haveSameBox(const Annotation& a, const Annotation& b) {
  const double rounding = a.relative ? 0.002 : 1;
  return a.label == b.label &&
         cv::norm(a.box.tl() - b.box.tl()) + cv::norm(a.box.br() - b.box.br()) <= 2 * rounding;
}

std::vector<Annotation> objectsFrom(const Claims& claims, const std::filesystem::path& source) {
  std::vector<Annotation> objects;
  for (const Description* claim : claims) {
    if (claim->source == source) std::ranges::copy(claim->entry.objects, std::back_inserter(objects));
  }
  return objects;
}

/// Whether `theirs` has each of our boxes, where it knows the label.
bool agreeWith(const std::vector<Annotation>& ours, const std::vector<Annotation>& theirs) {
  return std::ranges::all_of(ours, [&](const Annotation& object) {
    return std::ranges::count(theirs, object.label, &Annotation::label) == 0 ||
           std::ranges::any_of(theirs, [&](const Annotation& other) { return haveSameBox(object, other); });
  });
}

/// Gives `kept` the classes that other files of its format add, as when each class has a file.
void joinInto(Description& kept, const Claims& claims) {
  std::set<std::filesystem::path> seen{kept.source};
  for (const Description* other : claims) {
    kept.entry.splits |= other->entry.splits;
    if (other->format != kept.format || !seen.insert(other->source).second) continue;
    const std::vector<Annotation> ours = objectsFrom(claims, kept.source);
    const std::vector<Annotation> theirs = objectsFrom(claims, other->source);
    if (!agreeWith(ours, theirs) || !agreeWith(theirs, ours)) {
      kept.problem =
          fmt::format("{} and {} give different boxes for {}. Name the one to use, or move the other away",
                      kept.source.string(), other->source.string(), kept.entry.file.string());
    }
    std::ranges::copy_if(theirs, std::back_inserter(kept.entry.objects), [&](const Annotation& object) {
      return std::ranges::count(ours, object.label, &Annotation::label) == 0;
    });
  }
}

}  // namespace

void keepOneSourceEach(std::vector<Description>& descriptions, const FileTree& tree,
                       const std::vector<std::string>& classes) {
  std::map<PictureKey, Claims> byPicture;
  std::set<const Format*> knowingClasses;
  for (Description& description : descriptions) {
    const ImageEntry& entry = description.entry;
    if (!entry.file.empty())
      byPicture[{tree.keyOf(entry.file), entry.frame.owner ? entry.origin : ""}].push_back(&description);
    for (const Annotation& object : entry.objects) {
      if (std::ranges::count(classes, lowerCase(object.label), lowerCase) > 0)
        knowingClasses.insert(description.format);
    }
  }
  std::vector<bool> dropped(descriptions.size());
  for (const auto& [picture, claims] : byPicture) {
    Description& kept = **std::ranges::max_element(claims, {}, [&](const Description* claim) {
      return std::tuple(claim->entry.annotated, !claim->entry.objects.empty() || !claim->problem.empty(),
                        knowingClasses.contains(claim->format));
    });
    joinInto(kept, claims);
    for (Description* claim : claims) {
      claim->entry.splits = kept.entry.splits;
      dropped[claim - descriptions.data()] = claim->source != kept.source;
    }
  }
  std::erase_if(descriptions, [&](const Description& each) { return dropped[&each - descriptions.data()]; });
}

}  // namespace cascade
