#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cascade {

/// Whether it is a contact sheet or a training folder, neither of which is ever an input.
bool isOurOutput(const std::filesystem::path& path);

/// The files below a folder, without hidden ones and what our programs wrote, in the order of their paths'
/// bytes.
class FileTree {
 public:
  using Paths = std::vector<std::filesystem::path>;

  explicit FileTree(const std::filesystem::path& top) : FileTree(top, {top}) {}
  /// Only some folders and files, which need not all be below `top`.
  FileTree(std::filesystem::path top, const Paths& parts);

  /// Takes in folders or files from elsewhere.
  void add(const Paths& paths);

  const std::filesystem::path& top() const { return top_; }
  const Paths& files() const { return files_; }
  /// Those of formats that OpenCV cannot read are included, so that they get reported.
  const Paths& images() const { return images_; }
  const Paths& videos() const { return videos_; }
  /// Neither images nor videos.
  const Paths& others() const { return others_; }

  /// The images of that name, whatever their folder, extension and letter case.
  const Paths& namesakesOf(const std::filesystem::path& name) const;
  /// The same for a file that is named after its image, as a.txt and a.jpg.json are.
  const Paths& imagesOfSidecar(const std::filesystem::path& file) const { return namesakesOf(file.stem()); }

  /// The same for all spellings of a path, links to folders included.
  std::filesystem::path keyOf(const std::filesystem::path& file) const;
  /// The folder that holds `file`, as seen from the top.
  std::filesystem::path folderOf(const std::filesystem::path& file) const;

 private:
  std::filesystem::path top_;
  Paths files_;
  Paths images_;
  Paths videos_;
  Paths others_;
  std::map<std::string, Paths> imagesByStem_;
  mutable std::map<std::string, std::filesystem::path> realFolders_;
};

/// An absolute path without dots or a final slash. Links stay as they are.
std::filesystem::path plainPath(const std::filesystem::path& path);
bool isInside(const std::filesystem::path& file, const std::filesystem::path& folder);
bool isImageName(const std::filesystem::path& file);

/// Whether files are inside a folder, which is worked out once for each of their folders.
class FolderTest {
 public:
  explicit FolderTest(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool operator()(const std::filesystem::path& file) const {
    if (file.empty()) return false;
    const auto [known, isNew] = answers_->try_emplace(file.parent_path().native());
    if (isNew) known->second = isInside(file, folder_);
    return known->second;
  }

 private:
  std::filesystem::path folder_;
  std::shared_ptr<std::map<std::string, bool>> answers_ = std::make_shared<std::map<std::string, bool>>();
};

}  // namespace cascade
