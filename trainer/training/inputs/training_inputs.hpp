#pragma once

#include <optional>

#include "samples/windows/crops.hpp"
#include "samples/windows/image_store.hpp"
#include "trainer/backend/runtime.hpp"
#include "trainer/training/inputs/host_budget.hpp"

namespace cascade {

struct Positives {
  std::string form;
  Crops crops;
  ImageSet annotated;  ///< the images that came with boxes, whose other parts can be backgrounds
};

/// Reads every source in order. `window` is that of a folder being resumed. Without it, what the options
/// leave open of the window is chosen from the data.
Positives readPositives(const TrainingSettings& settings, std::optional<Size> window, const Runtime& runtime);

/// The same with patches, whatever the method, for a model that is already trained.
Positives readPatches(const TrainingSettings& settings, Size window, const Runtime& runtime);

/// The files of the positives and negatives. It decodes no image.
std::vector<std::filesystem::path> inputFilesOf(const TrainingSettings& settings);

struct Negatives {
  /// Where none are named, the rest of the annotated positives, and the hard negatives.
  ImageStore backgrounds;
  std::optional<ImageStore> hard;
};

Negatives readNegatives(const TrainingSettings& settings, const Positives& positives, AnnotatedAs use,
                        const HostBudget& budget, const Runtime& runtime);

/// The samples, and the options with what was left to them.
struct TrainingInputs {
  /// Reads the negatives, and warns of their flaws.
  TrainingInputs(const TrainingSettings& given, Positives read, const HostBudget& budget,
                 const Runtime& runtime);

  TrainingSettings settings;
  Negatives negatives;
  Crops positives;
};

}  // namespace cascade
