#include "trainer/detection/detection_model.hpp"

#include <limits>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "trainer/detection/window_detector.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade {

DetectionModel::DetectionModel(std::string shownAs, const FinishedModel& model)
    : name(std::move(shownAs)),
      window(model.params.features.window),
      stored(std::make_shared<FinishedModel>(model)),
      cascade(std::make_shared<FlatCascade>(model)) {}

DetectionModel::DetectionModel(std::string shownAs, const HogModel& model)
    : name(std::move(shownAs)), window{model.window.width, model.window.height}, hog(model) {}

void DetectionModel::setWhole(std::shared_ptr<const WholeDetector> detector) {
  whole = std::move(detector);
  if (whole && whole->labels.size() == 1) label = whole->labels.front();
}

std::filesystem::path modelFileAt(const std::filesystem::path& path) {
  if (!isFolder(path)) return path;
  if (isFile(path / "cascade.xml")) return path / "cascade.xml";
  throw Error("{} has no cascade.xml. Name its cascade-partial.xml, or make a model with convert-cascade",
              path.string());
}

FinishedModel readRunnableModel(const std::filesystem::path& path) {
  FinishedModel model = readModel(modelFileAt(path));
  const Size window = model.params.features.window;
  try {
    requireValidWindow(window);
  } catch (const UsageError& error) {
    throw Error("{} has a window that cannot be used: {}", path.string(), error.what());
  }
  if (model.stages.size() > std::numeric_limits<Depth>::max()) {
    throw Error("{} has {} stages; the limit is {}", path.string(), model.stages.size(),
                std::numeric_limits<Depth>::max());
  }
  // OpenCV loads these, and then reads whatever lies beside the window in its memory.
  for (size_t i = 0; i < model.features.size(); ++i) {
    const HaarFeature& haar = model.features[i].haar;
    for (const Rect& box : haar.boxes) {
      if (haar.tilted && (box.x < box.height || box.y + box.width + box.height > window.height))
        throw Error("{}: the tilted feature {} reaches outside the window", path.string(), i);
    }
  }
  return model;
}

}  // namespace cascade
