#pragma once

#include "trainer/refiner/batch_maker.hpp"
#include "trainer/refiner/calibration.hpp"
#include "trainer/refiner/refinement.hpp"

namespace cascade {

/// What a refiner that has not seen them makes of the held-out scenes.
class HeldOutScenes {
 public:
  /// `runner` has the refiner. `batches` pastes the crops.
  HeldOutScenes(const WholeDetector& model, NetworkRunner& runner, std::span<const TrainingScene> scenes,
                const BatchMaker& batches, const Random& random);

  const Calibration& calibration() const { return calibration_; }
  /// Nothing if no object is held out.
  std::optional<HeldOutQuality> quality(double minScore) const;

 private:
  void judgePicture(const TrainingScene& scene, const WholeDetector& model, NetworkRunner& runner);
  /// The pictures' area, in pictures of 512×512.
  double backgrounds() const { return pixels_ / (512 * 512); }

  std::vector<size_t> objectCounts_;  ///< of each class
  size_t pictures_ = 0;
  double pixels_ = 0;
  bool hasCrops_ = false;
  std::vector<Judgement> judgements_;
  Calibration calibration_;
};

}  // namespace cascade
