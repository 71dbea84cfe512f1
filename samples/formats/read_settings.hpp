#pragma once

#include "features/base/log.hpp"
#include "samples/dataset/dataset.hpp"

namespace cascade {

/// When a set of objects must have the labels of `classes`, and need no other.
enum class ClassRule : uint8_t { always, ifLabelled, never };

/// What the caller's ReadOptions leave to the one who reads.
struct ReadRules {
  Log log = {};
  bool streamVideos = false;     ///< a video stays one entry, for forEachPicture
  bool listFolderFirst = false;  ///< a plain list's paths are tried there before the working directory
  ClassRule classRule = ClassRule::always;
  bool takesSeveralClasses = false;  ///< so `classes` need not choose among them
};

struct ReadSettings : ReadOptions, ReadRules {
  std::optional<DatasetPart> part = {};
};

enum class Purpose : uint8_t {
  objects,  ///< of several labels, `classes` must choose
  truth,    ///< the same, from the held-out splits and not the train split
  backgrounds,
  pictures,  ///< all that a folder holds, whatever labels lie beside them
};

inline bool seeksObjects(Purpose purpose) { return purpose == Purpose::objects || purpose == Purpose::truth; }

}  // namespace cascade
