#include "samples/formats/class_names.hpp"

#include "features/base/files.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view usualNameFiles = "data.yaml obj.data obj.names classes.txt _classes.txt";

/// Darknet's settings say which list of names counts.
int rankOfNameFile(const fs::path& file) {
  const std::string name = lowerCase(file.filename().string());
  return name == "obj.data" ? 0 : (isAmong(name, usualNameFiles) ? 1 : 2);
}

/// Files of the usual names outrank the others, and those of one rank must agree.
ClassNames agreedNames(const std::vector<fs::path>& files) {
  for (const int rank : {0, 1, 2}) {
    ClassNames agreed;
    for (const fs::path& file : files) {
      if (rankOfNameFile(file) != rank || !isFile(file)) continue;
      const ClassNames names = classNamesIn(file);
      if (agreed.byNumber.empty() && !agreed.shapes) agreed = names;
      if (!names.byNumber.empty() && names.byNumber != agreed.byNumber) {
        throw Error("{} and {} name the classes differently. Remove one, or name the data.yaml to use",
                    agreed.file.string(), names.file.string());
      }
      if (!agreed.shapes) agreed.shapes = names.shapes;
    }
    if (!agreed.byNumber.empty() || agreed.shapes) return agreed;
  }
  return {};
}

}  // namespace

ClassNames usualNamesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const std::string_view name : splitWords(usualNameFiles)) files.push_back(folder / name);
  return agreedNames(files);
}

ClassNameFinder::ClassNameFinder(Reading& reading) : reading_(reading) {
  std::ranges::copy_if(reading.tree.others(), std::back_inserter(files_), mayNameClasses);
  for (const fs::path& file : files_) filesByFolder_.emplace(plainPath(file.parent_path()), file);
}

ClassNames ClassNameFinder::find(const fs::path& labelFile) const {
  const std::vector<YoloSettings>& indexes = reading_.indexes;
  for (const YoloSettings& index : indexes) {
    const bool governs = indexes.size() == 1
                             ? index.isNamed || isInside(labelFile, index.file.parent_path()) ||
                                   !isInside(labelFile, reading_.tree.top())
                             : isInside(labelFile, index.file.parent_path());
    if (governs && !index.names.byNumber.empty()) return index.names;
  }
  // Up to two folders above the top, since only an export's train/images may have been named.
  const fs::path highest = plainPath(reading_.tree.top() / "../..");
  for (fs::path folder = labelFile.parent_path();; folder = (folder / "..").lexically_normal()) {
    std::vector<fs::path> here;
    for (auto [next, end] = filesByFolder_.equal_range(plainPath(folder)); next != end; ++next)
      here.push_back(next->second);
    for (const std::string_view name : splitWords(usualNameFiles)) here.push_back(folder / name);
    if (ClassNames names = agreedNames(here); !names.file.empty()) return names;
    if (!isInside(folder, highest) || plainPath(folder) == highest) break;
  }
  return agreedNames(files_);
}

const ClassNames& ClassNameFinder::namesFor(const fs::path& labelFile) {
  if (const auto known = ofFolder_.find(labelFile.parent_path()); known != ofFolder_.end())
    return known->second;
  const ClassNames& names = ofFolder_[labelFile.parent_path()] = find(labelFile);
  if (!names.file.empty()) reading_.set.annotationFiles.push_back(names.file);
  for (const auto& [number, name] : names.byNumber) {
    reading_.set.labels.push_back(name);
    reading_.set.classNumbers.emplace_back(fmt::to_string(number), name);
  }
  return names;
}

}  // namespace cascade
