#pragma once

#include <optional>
#include <stop_token>

#include "samples/windows/crops.hpp"
#include "samples/windows/image_store.hpp"
#include "trainer/training/inputs/host_budget.hpp"

namespace cascade {

struct Positives {
  std::string form;
  Crops crops;
  ImageSet annotated;  ///< the images that came with boxes, whose other parts can be backgrounds
};

/// Reads every source in order. `window` is that of a folder being resumed. Without it, what the flags leave
/// open of the window is chosen from the data.
Positives readPositives(const TrainingSettings& settings, std::optional<Size> window,
                        const std::stop_token& stop = {});

/// The same with patches, whatever the method, for a model that is already trained.
Positives readPatches(const TrainingSettings& settings, Size window, const std::stop_token& stop = {});

/// The files of the positives and negatives. It decodes no image.
std::vector<std::filesystem::path> inputFilesOf(const TrainingSettings& settings);

struct Negatives {
  /// Where none are named, the rest of the annotated positives, and the hard negatives.
  ImageStore backgrounds;
  std::optional<ImageStore> hard;
};

/// What becomes of an annotated image that serves as a background.
enum class AnnotatedAs : uint8_t { partsWithoutObjects, wholePictures };

inline AnnotatedAs annotatedUseOf(const TrainingSettings& settings) {
  return settings.recipe.isClassic() ? AnnotatedAs::partsWithoutObjects : AnnotatedAs::wholePictures;
}

Negatives readNegatives(const TrainingSettings& settings, const Positives& positives, AnnotatedAs use,
                        const HostBudget& budget, const std::stop_token& stop = {});

/// What the classic method takes for -numNeg when that is left to the data.
int negativeCountFor(size_t positiveCount);

/// `options` with the window, and with whatever else it leaves to the data. Logs what the classic method
/// chose.
TrainingSettings withChoicesFrom(const Crops& crops, TrainingSettings settings);

/// The samples, and the options with what was left to them.
struct TrainingInputs {
  /// Reads the negatives, and warns of their flaws.
  TrainingInputs(const TrainingSettings& given, Positives read, const HostBudget& budget,
                 const std::stop_token& stop);

  TrainingSettings settings;
  Negatives negatives;
  Crops positives;
};

}  // namespace cascade
