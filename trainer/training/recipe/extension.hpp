#pragma once

// Adding stages to a model that something else trained.

#include "samples/windows/image_store.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// The options' settings, with the model's window and kind of features. Throws if a flag contradicts those.
ModelParams paramsToExtend(const FinishedModel& base, const TrainingSettings& settings);

/// Where the model's window lies on the objects. Another trainer's model frames them in its own way, and the
/// added stages must accept the windows that it finds. Throws if it finds next to none of them.
WindowPlacement findPlacement(const FlatCascade& base, std::span<const ObjectPatch> objects,
                              const TrainingSettings& settings);

/// What detectMultiScale reports in all the images, at its default settings, away from their boxes.
size_t countDetections(const FlatCascade& cascade, const ImageStore& images, const CascadeEngines& engines,
                       const std::stop_token& stop = {});

}  // namespace cascade
