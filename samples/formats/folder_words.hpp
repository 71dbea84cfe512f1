#pragma once

// What the names of folders and files say about a data set.

#include <set>

#include "samples/dataset/image_set.hpp"

namespace cascade {

/// Words that name an export's folder of pictures, or of labels.
inline constexpr std::string_view imageFolderWords = "images image jpegimages pngimages img imgs";
inline constexpr std::string_view labelFolderWords =
    "annotations annotation annots annot anno annos ann anns labels label labeltxt xmls xml json jsons bbox "
    "bboxes boxes gt imagesets";

/// Whether a word of the folder's name is one of those, as in label_2 or train_images.
bool hasFolderWord(const std::filesystem::path& folder, std::string_view words);

/// By words such as train2017, valid or obj_Test_data. A part of the path that is no more than such a word
/// outranks the others, and among those a held-out one wins, so that test/train is not trained on.
Splits splitsNamedBy(const std::filesystem::path& path);
/// Whether a part of the path is such a word and no more, as test is and test_drive is not.
bool hasBareSplitName(const std::filesystem::path& path);

using Words = std::set<std::string>;

/// The words of a path, in lower case, but for those that any export has. They tell cam1/images from
/// cam2/images, and pair label_2 with image_2.
Words distinctiveWords(const std::filesystem::path& path);

}  // namespace cascade
