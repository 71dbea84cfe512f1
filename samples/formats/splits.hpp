#pragma once

// Which pictures are for training and which are held out.

#include "samples/formats/description.hpp"

namespace cascade {

/// For descriptions that state no split: by the names of their files and folders. That of `named`, the
/// folder that the user gave, does not count.
void splitByNames(std::vector<Description>& descriptions, const FileTree& tree,
                  const std::filesystem::path& named);

/// Indexes and lists of splits outrank names. Pictures that they leave out of the folders that they cover
/// become `unlisted`.
void splitByLists(std::vector<Description>& descriptions, const std::vector<Description>& listed,
                  const std::vector<YoloSettings>& indexes, const FileTree& tree);

/// Scripts that split a set often copy its pictures and leave the originals, through which training would
/// get the held-out ones.
void dropOriginalsOfSplits(std::vector<Description>& descriptions);

/// Leaves those that `purpose` may use, and says so if the data set at `input` has others. Unlisted pictures
/// become findings.
void keepSplit(std::vector<Description>& descriptions, Purpose purpose, const std::filesystem::path& input,
               Findings& findings);

}  // namespace cascade
