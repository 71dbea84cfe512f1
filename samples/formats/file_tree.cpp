#include "samples/formats/file_tree.hpp"

#include <algorithm>
#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// create-samples names a sheet after the file that it shows.
bool isContactSheet(const fs::path& file) {
  return file.filename() == "contact-sheet.png" ||
         (file.extension() == ".png" &&
          (file.stem().extension() == ".vec" ||
           (file.stem().has_extension() && isFile(file.parent_path() / file.stem()) &&
            wasWrittenAs(file, outputs::contactSheet))));
}

void walk(const fs::path& folder, std::set<fs::path>& ancestors, std::vector<fs::path>& files) {
  // A link can lead back to a folder that is being read.
  const auto [self, isNew] = ancestors.insert(fs::canonical(folder));
  if (!isNew) return;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX" || isOurOutput(entry.path())) continue;
    isFolder(entry.path()) ? walk(entry.path(), ancestors, files) : files.push_back(entry.path());
  }
  if (error) throw Error("cannot read the folder {}: {}", folder.string(), error.message());
  ancestors.erase(self);
}

std::string stemOf(const fs::path& name) {
  return lowerCase((isImageName(name) ? name.stem() : name.filename()).string());
}

}  // namespace

bool isOurOutput(const fs::path& path) { return isContactSheet(path) || isFile(path / "params.xml"); }

FileTree::FileTree(fs::path top, const Paths& parts) : top_(std::move(top)) { add(parts); }

void FileTree::add(const Paths& paths) {
  std::set<std::string> known;
  for (const fs::path& file : files_) known.insert(keyOf(file).native());
  Paths found;
  for (const fs::path& path : paths) {
    std::set<fs::path> ancestors;
    isFolder(path) ? walk(path, ancestors, found) : found.push_back(path);
  }
  std::ranges::copy_if(found, std::back_inserter(files_), [&](const fs::path& file) {
    return known.empty() || !known.contains(keyOf(file).native());
  });
  std::ranges::sort(files_, {}, &fs::path::native);
  files_.erase(std::unique(files_.begin(), files_.end()), files_.end());

  images_ = videos_ = others_ = {};
  imagesByStem_.clear();
  for (const fs::path& file : files_) {
    const FileKind kind = kindOf(file);
    if (kind == FileKind::other || kind == FileKind::video) {
      (kind == FileKind::video ? videos_ : others_).push_back(file);
    } else {
      imagesByStem_[lowerCase(file.stem().string())].push_back(images_.emplace_back(file));
    }
  }
}

const FileTree::Paths& FileTree::namesakesOf(const fs::path& name) const {
  static const Paths none;
  const auto found = imagesByStem_.find(stemOf(name));
  return found == imagesByStem_.end() ? none : found->second;
}

fs::path FileTree::keyOf(const fs::path& file) const {
  const auto [folder, isNew] = realFolders_.try_emplace(file.parent_path().native());
  if (std::error_code unreachable; isNew)
    folder->second = fs::weakly_canonical(fs::absolute(file.parent_path() / "."), unreachable);
  return folder->second / file.filename();
}

fs::path FileTree::folderOf(const fs::path& file) const {
  return plainPath(file.parent_path()).lexically_relative(plainPath(top_));
}

fs::path plainPath(const fs::path& path) { return fs::absolute(path / "x").lexically_normal().parent_path(); }

bool isInside(const fs::path& file, const fs::path& folder) {
  return plainPath(file).native().starts_with((plainPath(folder) / "").native());
}

bool isImageName(const fs::path& file) {
  const FileKind kind = file.has_extension() ? kindOf(file) : FileKind::other;
  return kind == FileKind::image || kind == FileKind::unsupportedImage;
}

}  // namespace cascade
