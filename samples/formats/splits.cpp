#include "samples/formats/export_steps.hpp"

#include "features/base/files.hpp"
#include "samples/formats/folder_words.hpp"
#include "samples/io/fingerprint.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

namespace fs = std::filesystem;

void splitByNames(std::vector<Description>& descriptions, const FileTree& tree, const fs::path& named) {
  const auto folderOf = [&](const fs::path& file) {
    return isInside(file, named) ? plainPath(file.parent_path()).lexically_relative(plainPath(named))
                                 : tree.folderOf(file);
  };
  std::map<std::string, std::pair<Splits, bool>> known;
  std::vector<Description*> doubtful;
  Splits seen;
  for (Description& description : descriptions) {
    ImageEntry& entry = description.entry;
    if (!entry.splits.any()) {
      const std::string names =
          (entry.file.empty() ? "" : entry.file.parent_path()).native() + '\0' + description.group();
      const auto [found, isNew] = known.try_emplace(names);
      if (isNew) {
        fs::path words = entry.file.empty() ? "" : folderOf(entry.file);
        if (!description.source.empty())
          words /= folderOf(description.source) / (description.isSidecar ? "" : description.source.stem());
        found->second = {splitsNamedBy(words), hasBareSplitName(words)};
      }
      entry.splits = found->second.first;
      if (!found->second.second) doubtful.push_back(&description);
    }
    seen |= entry.splits;
  }
  // By itself, a test_drive/ is no split.
  if (seen.train && seen.heldOut) return;
  for (Description* description : doubtful) description->entry.splits = {};
}

void splitByLists(std::vector<Description>& descriptions, const std::vector<Description>& listed,
                  const std::vector<YoloSettings>& indexes, const FileTree& tree) {
  std::map<fs::path, Splits> splitsOf;
  std::set<fs::path> folders;
  for (const Description& picture : listed) {
    if (picture.entry.file.empty()) continue;
    const fs::path key = tree.keyOf(picture.entry.file);
    splitsOf[key] |= picture.entry.splits;
    folders.insert(key.parent_path());
  }
  if (splitsOf.empty()) return;
  for (Description& description : descriptions) {
    const fs::path& file = description.entry.file;
    if (file.empty()) continue;
    const auto found = splitsOf.find(tree.keyOf(file));
    const auto covers = [&](const YoloSettings& index) {
      return index.isNamed || isInside(file, index.file.parent_path());
    };
    description.unlisted = found == splitsOf.end() && (folders.contains(tree.keyOf(file).parent_path()) ||
                                                       std::ranges::any_of(indexes, covers));
    if (found != splitsOf.end()) description.entry.splits = found->second;
    if (description.unlisted) description.entry.splits = {};
  }
}

void dropOriginalsOfSplits(std::vector<Description>& descriptions) {
  if (std::ranges::all_of(descriptions, [](const Description& each) { return each.entry.splits.any(); }))
    return;
  struct Copy {
    fs::path file;
    bool annotated = false;
  };
  std::multimap<fs::path, Copy> copiesByName;
  for (const Description& each : descriptions) {
    if (each.entry.splits.any())
      copiesByName.emplace(each.entry.file.filename(), Copy{each.entry.file, each.entry.annotated});
  }
  std::erase_if(descriptions, [&](const Description& each) {
    const ImageEntry& original = each.entry;
    if (original.splits.any() || kindOf(original.file) != FileKind::image) return false;
    const auto [first, last] = copiesByName.equal_range(original.file.filename());
    return std::any_of(first, last, [&](const auto& named) {
      const Copy& copy = named.second;
      return (copy.annotated || !original.annotated) && isFile(copy.file) && isFile(original.file) &&
             haveSameBytes(copy.file, original.file);
    });
  });
}

void keepSplit(std::vector<Description>& descriptions, Purpose purpose, const ReadSettings& options,
               const fs::path& input, Findings& findings) {
  const bool forTruth = options.part ? options.part == DatasetPart::test : purpose == Purpose::truth;
  const auto isWanted = [&](const Description& each) {
    return forTruth ? each.entry.splits.heldOut : each.entry.splits.train;
  };
  const auto isUnwanted = [&](const Description& each) { return each.entry.splits.any() && !isWanted(each); };
  // Pictures without boxes make no split, in a set that has boxes.
  const bool hasBoxes =
      std::ranges::any_of(descriptions, [](const Description& each) { return each.entry.annotated; });
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(descriptions, [&](const Description& each) {
      return (each.entry.annotated || !each.problem.empty() || !hasBoxes) && test(each);
    });
  };
  const bool hasWanted = any(isWanted);
  if (options.part && !hasWanted)
    throw UsageError("{} has no {} split", input.string(), forTruth ? "valid or test" : "train");
  if (!hasWanted && !any([](const Description& each) { return !each.entry.splits.any(); })) {
    // All are of the other split, so that is what the user named.
    return;
  }
  size_t leftOut = 0;
  std::erase_if(descriptions, [&](const Description& each) {
    if (each.unlisted && hasWanted && each.entry.annotated)
      findings.push_back({Flaw::unlisted, each.entry.file.string()});
    if (each.unlisted) return hasWanted;
    // Pictures outside any split are trained on, so they cannot also be validated on.
    const bool isOut =
        isUnwanted(each) || (forTruth && hasWanted && !isWanted(each) && (each.entry.annotated || !hasBoxes));
    leftOut += isOut ? 1 : 0;
    return isOut;
  });
  if (leftOut > 0) {
    options.log.info("{}: using only the {}", input.string(),
                     forTruth ? "valid and test splits, not train" : "train split, not valid or test");
  }
}

}  // namespace cascade
