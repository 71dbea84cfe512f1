#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace cascade {

/// When a set of objects must have the labels of `--class`, and need no other.
enum class ClassRule : uint8_t { always, ifLabelled, never };

struct ReadSettings {
  std::filesystem::path imageRoot = {};  ///< where to look for listed images that are not where the list says
  std::vector<std::string> classes = {};
  int frameStep = 1;
  bool listFolderFirst = false;  ///< a plain list's paths are tried there before the working directory
  bool streamVideos = false;     ///< a video stays one entry, for forEachPicture
  ClassRule classRule = ClassRule::always;
  int bitDepth = 0;  ///< of deep images that do not state theirs; 0 if not known
};

enum class Purpose : uint8_t {
  objects,  ///< of several labels, `classes` must choose
  truth,    ///< the same, from the held-out splits and not the train split
  backgrounds,
  pictures,  ///< all that a folder holds, whatever labels lie beside them
};

inline bool seeksObjects(Purpose purpose) { return purpose == Purpose::objects || purpose == Purpose::truth; }

}  // namespace cascade
