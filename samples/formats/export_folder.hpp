#pragma once

// From a folder or an annotation file to data sets: each file is recognised by the table of formats and read,
// its pictures are found, and the split that is wanted is kept.

#include "samples/dataset/image_set.hpp"
#include "samples/formats/read_options.hpp"

namespace cascade {

/// One data set for each format, since each may have its own names for the classes.
using ImageSetParts = std::vector<ImageSet>;

/// Without annotations, its images and videos are taken whole.
ImageSetParts readFolder(const std::filesystem::path& folder, const ReadSettings& options, Purpose purpose);

/// None if it is an info list or in no format, and so may be a plain list.
ImageSetParts readAnnotationFile(const std::filesystem::path& file, const ReadSettings& options,
                                 Purpose purpose);

/// Darknet lists its pictures, and keeps their boxes in files beside them. None if these have no such files.
ImageSetParts readLabelsOfList(const ImageSet& list, const ReadSettings& options);

}  // namespace cascade
