#pragma once

// What the labelled objects say of the detector that is to find them.

#include <map>

#include "samples/windows/image_store.hpp"
#include "samples/windows/object_patch.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade {

/// Throws if the objects have several labels, which a detector cannot tell apart and which were not `chosen`
/// as one.
void requireFittingLabels(std::span<const ObjectPatch> objects, std::span<const std::string> chosen,
                          const Log& log);

/// The objects' labels, in which letter case does not count.
class ObjectClasses {
 public:
  /// If among several labels some objects have none, all are of one class.
  explicit ObjectClasses(std::span<const ObjectPatch> objects);

  /// In alphabetical order, each as it was first spelt. Objects without labels are "object".
  const std::vector<std::string>& names() const { return names_; }
  int numberOf(const std::string& label) const;
  /// Whether several labels became one class, since some objects have none.
  bool mergesLabels() const { return mergesLabels_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, int> numbers_;
  bool mergesLabels_ = false;
};

/// The same objects, with those of rare classes repeated.
std::vector<ObjectPatch> withClassesEvened(std::span<const ObjectPatch> objects,
                                           const ObjectClasses& classes);

/// The sizes of the windows that find objects like these, with room on both sides.
PyramidOptions sizesToSearch(std::span<const ObjectPatch> objects, const ObjectClasses& classes, Size window,
                             double margin);

/// How much two boxes may overlap and still be two objects, judging by the labelled ones.
double overlapOfNeighbours(const ImageStore& pictures);

/// Whether the objects have no upright: turned by a quarter, they look as much like the others as they do
/// unturned.
bool pointAnyWay(std::span<const ObjectPatch> objects);

}  // namespace cascade
