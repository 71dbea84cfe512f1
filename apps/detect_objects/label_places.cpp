#include "apps/detect_objects/label_places.hpp"

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/yolo_settings.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/plain_text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// The deepest folder that holds all the pictures, and all the folders among the operands.
fs::path commonFolder(const ImageSet& set, const std::vector<fs::path>& operands) {
  fs::path common;
  const auto include = [&](const fs::path& folder) {
    if (common.empty()) common = plainPath(folder);
    while (!isInside(folder / "picture", common)) common = common.parent_path();
  };
  for (const fs::path& operand : operands) {
    if (isFolder(operand)) include(operand);
  }
  for (const ImageEntry& entry : set.entries) {
    if (!entry.file.empty()) include(entry.file.parent_path());
  }
  return common;
}

ClassNames classNamesAt(const fs::path& folder, int foldersAbove) {
  for (const char* name : {"obj.data", "data.yaml", "obj.names", "classes.txt"}) {
    if (!isFile(folder / name)) continue;
    if (ClassNames names = classNamesIn(folder / name); !names.byNumber.empty()) return names;
  }
  return foldersAbove == 0 ? ClassNames()
                           : classNamesAt((folder / "..").lexically_normal(), foldersAbove - 1);
}

}  // namespace

std::vector<fs::path> labelFilesOf(const ImageSet& set, const std::vector<fs::path>& operands,
                                   const fs::path& folder, const std::string& ending) {
  const fs::path common = commonFolder(set, operands);
  const bool liesBeside = isInside(resolvedPath(common) / "picture", resolvedPath(folder));
  std::set<fs::path> inputs;
  for (const auto* files : {&operands, &set.annotationFiles})
    std::ranges::transform(*files, std::inserter(inputs, inputs.end()), resolvedPath);
  std::map<fs::path, fs::path> pictureOf;
  std::vector<fs::path> files;
  for (const ImageEntry& entry : set.entries) {
    fs::path& file = files.emplace_back();
    if (entry.file.empty()) continue;
    const fs::path picture = plainPath(entry.file);
    file = (liesBeside ? "." / entry.file : folder / picture.lexically_relative(common))
               .replace_extension(ending);
    if (inputs.contains(resolvedPath(file)))
      throw UsageError("{} is an input, and would be overwritten", file.string());
    if (mayNameClasses(file) || file.filename() == "params.xml")
      throw UsageError("{} would be taken for another kind of file. Rename {}, or leave out --labels-only",
                       file.string(), entry.file.string());
    if (const fs::path& first = pictureOf.emplace(plainPath(file), picture).first->second; first != picture)
      throw UsageError("{} and {} would share {}. Rename one, or leave out --labels-only", first.string(),
                       picture.string(), file.string());
  }
  return files;
}

void requireRoomForCopies(const fs::path& folder, const ImageSet& set) {
  const fs::path top = resolvedPath(folder);
  for (const fs::path& file : filesOf(set)) {
    if (!isFile(file)) continue;
    const fs::path below = resolvedPath(file).lexically_relative(top);
    const bool isLoose = !below.has_parent_path() && kindOf(file) == FileKind::image;
    if (isLoose || isAmong(below.begin()->string(), "images labels JPEGImages Annotations"))
      throw UsageError("{} holds the input {}. Name another folder, or add --labels-only to copy no pictures",
                       folder.string(), file.string());
  }
}

size_t placeAmong(const ClassList& classes, const std::string& label) {
  const auto exact = std::ranges::find(classes, label);
  return (exact != classes.end() ? exact : std::ranges::find(classes, lowerCase(label), lowerCase)) -
         classes.begin();
}

bool joinClassesAt(const fs::path& folder, bool looksAbove, bool overwrites, ClassList& classes) {
  constexpr double mostNumbers = 1e5;
  const ClassNames names = classNamesAt(folder, looksAbove ? 2 : 0);
  if (names.byNumber.empty()) return false;
  ClassList theirs(static_cast<size_t>(std::clamp(names.byNumber.rbegin()->first + 1, 0.0, mostNumbers)));
  for (size_t i = 0; i < theirs.size(); ++i) {
    const auto named = names.byNumber.find(static_cast<double>(i));
    const bool hasName = named != names.byNumber.end() && !named->second.empty();
    theirs[i] = hasName ? plainText(named->second, " ") : fmt::to_string(i);
  }
  const auto missing = std::ranges::find(classes, theirs.size(),
                                         [&](const std::string& label) { return placeAmong(theirs, label); });
  if (missing == classes.end()) {
    classes = theirs;
    return true;
  }
  const bool wouldBeReplaced = plainPath(names.file) == plainPath(folder / "classes.txt") ||
                               (!looksAbove && names.file.filename() == "data.yaml");
  if (wouldBeReplaced && overwrites) return false;
  throw UsageError(
      "{} numbers the classes of {}, and has no \"{}\". Add that class there, or name another folder",
      names.file.string(), folder.string(), shortened(*missing));
}

}  // namespace cascade
