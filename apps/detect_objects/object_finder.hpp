#pragma once

#include "apps/common/option_table.hpp"
#include "features/base/basic_features.hpp"
#include "samples/dataset/picture_stream.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade {

struct FinderOptions {
  std::filesystem::path model;
  PyramidOptions pyramid;
  int minNeighbours = 3;
  HogSearch hog;
  int hogLevels = 0;  ///< the model's own unless given
  DeviceChoice device;

  void declare(OptionTable& table);
};

/// A cascade or a HOG detector, ready to run on several threads.
struct ObjectFinder {
  std::filesystem::path file;  ///< empty for a built-in model
  std::string device;
  std::function<std::vector<WindowGroup>(const Picture&, const ImageSet&)> find;
};

/// `given` are the flags that the user gave; the others take the defaults of the kind of model.
ObjectFinder openFinder(const FinderOptions& options, const std::set<std::string>& given);

}  // namespace cascade
