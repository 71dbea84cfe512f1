#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cascade {

enum class Subset : uint8_t { unnamed, train, heldOut };

inline Subset otherSubset(Subset subset) { return subset == Subset::train ? Subset::heldOut : Subset::train; }

/// Says that the other subset was left out.
void logSplit(const std::filesystem::path& input, Subset wanted);

/// Folders of these names hold the images of an export.
inline constexpr std::string_view imageFolderNames = "images jpegimages img imgs";

/// The files below a folder, without hidden ones and what our programs wrote, in the order of their paths'
/// bytes.
class FileTree {
 public:
  explicit FileTree(std::filesystem::path top);

  /// Takes in a folder from elsewhere, or a file that is no image.
  void add(const std::filesystem::path& path);

  const std::filesystem::path& top() const { return top_; }
  const std::vector<std::filesystem::path>& files() const { return files_; }
  /// Those of formats that OpenCV cannot read are included, so that they get reported.
  std::vector<std::filesystem::path> images() const;
  std::vector<std::filesystem::path> withExtension(std::string_view extension) const;

  /// Leaves out the other subset, if there are both. True if it did.
  bool keepSplit(Subset wanted);

  /// The image that an annotation file means by `name`, whose extension may be missing or another. Of several
  /// it is the one whose path ends most like the name, and then the nearest. Empty if there is none.
  std::filesystem::path findImage(const std::string& name, const std::filesystem::path& annotationFile) const;
  /// Whether an image has the name of this file, but for the extension.
  bool hasImageFor(const std::filesystem::path& labelFile) const;

 private:
  void indexImages();

  std::filesystem::path top_;
  std::vector<std::filesystem::path> files_;
  std::multimap<std::string, std::filesystem::path> imagesByStem_;
};

/// By words such as train2017, valid or obj_Test_data.
Subset subsetNamed(const std::string& text);

}  // namespace cascade
