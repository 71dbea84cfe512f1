#pragma once

#include "samples/augmentation/sheets.hpp"
#include "trainer/detection/window_detector.hpp"
#include "trainer/mining/negative_miner.hpp"
#include "trainer/model/window_judge.hpp"

namespace cascade {

struct DenseNegatives {
  WindowSet windows;
  double acceptanceRatio = 0;
  size_t hardCount = 0;  ///< of the windows, from the start
};

/// Mines the windows that OpenCV's detector would accept in a list of sheets, but for those on objects.
///
/// While many pass, it draws windows at random. Later it runs the detector on one sheet after another, and
/// takes from each a share in a fixed random order of its windows. What it keeps between calls only saves
/// work: the result follows from the cascade alone, provided that each call's cascade extends that of the
/// call before.
class DenseMiner {
 public:
  /// The first `hardCount` sheets are mined before the others, for up to half of a stage's negatives. With
  /// `scansQuickly`, as on a GPU, it keeps less between calls.
  DenseMiner(const Sheets& sheets, size_t hardCount, DetectorMaker makeDetector, uint64_t seed,
             bool scansQuickly = false);

  /// Gives fewer than `count` only if the sheets have no more.
  DenseNegatives mine(const FlatCascade& cascade, size_t count, const std::stop_token& stop = {},
                      const std::function<void(const MiningProgress&)>& onProgress = {});

  /// Some thousand windows of the backgrounds, whatever a cascade would say of them.
  WindowSet drawTextures() const;

 private:
  /// The first ones of a sheet's accepted windows, in its random order.
  struct Survivors {
    WindowSet windows;
    std::vector<uint32_t> ranks;
    bool complete = false;
    int stagesPassed = 0;
  };
  struct Search;

  /// The negatives among `count` windows drawn from a range of sheets.
  WindowSet drawNegatives(size_t firstSheet, size_t endSheet, size_t count, const Random& stream) const;
  /// These two mine a range of sheets. `draw` gives nothing if too few windows pass for that to pay.
  std::optional<DenseNegatives> draw(const Search& search, size_t first, size_t end, size_t count) const;
  DenseNegatives scan(Search& search, size_t first, size_t end, size_t count);
  void provide(const Search& search, size_t sheet, size_t quota);
  Survivors detect(const Search& search, size_t sheet, size_t most) const;

  const Sheets& sheets_;
  size_t hardCount_;
  Size window_;
  DetectorMaker makeDetector_;
  uint64_t seed_;
  bool scansQuickly_;
  std::vector<Survivors> survivors_;
};

}  // namespace cascade
