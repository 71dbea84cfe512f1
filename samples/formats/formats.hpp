#pragma once

// The readers of labelling tools' exports. Each adds the images that its file describes to a set.

#include <span>

#include "samples/dataset/dataset.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/io/xml_file.hpp"

namespace cascade {

void readVoc(const std::filesystem::path& file, const XmlElement& root, const FileTree& tree, Dataset& set);
void readCvat(const std::filesystem::path& file, const XmlElement& root, const FileTree& tree, int frameStep,
              Subset wanted, Dataset& set);
/// False if the file is JSON of another kind.
bool readCoco(const std::filesystem::path& file, const FileTree& tree, Dataset& set);
/// Adds those of `images` that have a label file, and a finding for each of the others.
/// Returns the folders of the label files.
std::vector<std::filesystem::path> addYoloLabels(std::vector<ImageEntry> images, const FileTree& tree,
                                                 Dataset& set);
void noteLabelsWithoutImages(const std::vector<std::filesystem::path>& folders, const FileTree& tree,
                             Dataset& set);
bool hasYoloLabels(const ImageEntry& image);
/// The folder that a data.yaml describes; for any other file, the one that it is in.
std::filesystem::path yoloFolderOf(const std::filesystem::path& file);

/// The bounding box of points given as x, y, x, y and so on. Empty if there are none.
cv::Rect2d boundsOf(std::span<const double> coordinates);
/// The bounding box of a box that is turned about its centre.
cv::Rect2d boundsOfTurned(cv::Rect2d box, double degrees);

}  // namespace cascade
