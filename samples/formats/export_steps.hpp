#pragma once

// What ExportReader does to the descriptions of every format, once they are read.

#include <functional>

#include "samples/formats/description.hpp"

namespace cascade {

// Which picture each annotation means. Exports are moved, renamed and partly copied, so a path seldom holds
// as it is written, and many folders have a 0001.jpg.

struct MatchOptions {
  std::filesystem::path imageRoot;  ///< its pictures are taken whatever their folders are called
  /// If set, and if it accepts any picture of a name, the others of that name do not count.
  std::function<bool(const std::filesystem::path&)> isPreferred = {};
};

/// Sets the `file` of each description that has a name. It stays empty if the picture is not there, or if the
/// only one of that name belongs to another folder's annotations. Doubt becomes the description's `problem`.
void matchPictures(std::span<Description> descriptions, const FileTree& tree, const MatchOptions& options);

/// Annotations from around a folder may be its own, or those of another data set with the same file names.
/// Drops the descriptions from outside `folder` that do not clearly speak of its pictures. Where objects are
/// sought, it throws for labels that fit too well to be ignored and too badly to be trusted.
void keepOwnAmongBorrowed(std::vector<Description>& descriptions, const std::filesystem::path& folder,
                          Purpose purpose);

/// Leaves each picture with the descriptions of one file. Of several formats it takes the first that has
/// boxes for it, and prefers one that knows `classes`. Files of one format must agree, class by class.
void keepOneSourceEach(std::vector<Description>& descriptions, const FileTree& tree,
                       const std::vector<std::string>& classes);

// Which pictures are for training and which are held out.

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
void keepSplit(std::vector<Description>& descriptions, Purpose purpose, const ReadSettings& options,
               const std::filesystem::path& input, Findings& findings);

}  // namespace cascade
