#pragma once

#include "samples/augmentation/sheets.hpp"
#include "trainer/detection/window_detector.hpp"
#include "trainer/mining/negative_miner.hpp"
#include "trainer/model/window_judge.hpp"

namespace cascade {

struct DenseNegatives {
  WindowSet windows;
  double acceptanceRatio = 0;
  size_t hardCount = 0;  ///< how many of the windows, from the start, come from the hard sheets
};

/// Hard negative mining for the recipes: finds the windows of the sheets that OpenCV's detector would accept
/// and that lie on no labelled object.
///
/// While many windows pass the cascade, the miner draws them at random. Later it runs the detector on sheet
/// after sheet, and takes a quota from each, in a fixed random order of the sheet's windows. Its cache only
/// saves work: the result follows from the cascade alone, if each call's cascade extends the one before.
class DenseMiner {
 public:
  /// The first `hardCount` sheets are mined before the others, for up to half of a stage's negatives. With
  /// `scansQuickly`, as on a GPU, fewer windows are cached between calls.
  DenseMiner(const Sheets& sheets, size_t hardCount, DetectorMaker makeDetector, uint64_t seed,
             bool scansQuickly = false);

  /// Gives fewer than `count` only if the sheets have no more.
  DenseNegatives mine(const FlatCascade& cascade, size_t count, const std::stop_token& stop = {},
                      const std::function<void(const MiningProgress&)>& onProgress = {});

  /// A few thousand random background windows, which augmentation lays over positives as clutter.
  WindowSet drawTextures() const;

 private:
  /// The cache of one sheet: the first of its accepted windows, in the sheet's random order.
  struct Survivors {
    WindowSet windows;
    std::vector<uint32_t> ranks;
    bool complete = false;
    int stagesPassed = 0;
  };
  struct Search;

  /// The negatives among `count` windows drawn from a range of sheets.
  WindowSet drawNegatives(size_t firstSheet, size_t endSheet, size_t count, const Random& stream) const;
  /// These two mine a range of sheets. `draw` returns nothing if so few windows pass that `scan` is cheaper.
  std::optional<DenseNegatives> draw(const Search& search, size_t first, size_t end, size_t count) const;
  DenseNegatives scan(Search& search, size_t first, size_t end, size_t count);
  /// Filters a sheet's cache through the new stages, and scans the sheet again if `quota` or fewer are left.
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
