#pragma once

// What the names of folders and files say about a data set.

#include <filesystem>
#include <set>
#include <string>

#include "samples/dataset/dataset.hpp"

namespace cascade {

/// Words that name an export's folder of pictures, or of labels.
inline constexpr std::string_view imageFolderWords = "images image jpegimages pngimages img imgs";
inline constexpr std::string_view labelFolderWords =
    "annotations annotation ann anns labels label xmls xml imagesets";

/// By words such as train2017, valid or obj_Test_data. The last part of the path that has one decides.
Splits splitsNamedBy(const std::filesystem::path& path);
/// Whether a part of the path is such a word and no more, as test is and test_drive is not.
bool hasBareSplitName(const std::filesystem::path& path);

using Words = std::set<std::string>;

/// The words of a path, in lower case, but for those that any export has. They tell cam1/images from
/// cam2/images, and pair label_2 with image_2.
Words distinctiveWords(const std::filesystem::path& path);

}  // namespace cascade
