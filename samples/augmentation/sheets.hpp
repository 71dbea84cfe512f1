#pragma once

#include <optional>

#include "samples/windows/detection_plan.hpp"
#include "samples/windows/image_store.hpp"
#include "samples/windows/random.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

inline constexpr int flipsAndTurns = 8;

/// How backgrounds are augmented for mining (see `Sheets`), and which of their windows count as negatives.
struct SheetOptions {
  int flips = 1;           ///< how many of the 8 flips and quarter turns are used; 1 is the unchanged image
  double zoom = 0;         ///< the greatest enlargement of randomly rotated copies; 0 means no such copies
  double mostOverlap = 0;  ///< of a negative with an object's box, as intersection over union
};

/// The augmented background images in which the recipes mine hard negatives. A sheet is one image for the
/// detector to search: a large background, or several small ones packed side by side, so that a window
/// may span several. Only a sheet's description is stored, and `render` makes its pixels on demand.
///
/// Sheets are added in shuffled rounds. Round n has every background in flip n, while there are flips left,
/// and unless `zoom` is 0 also a randomly rotated and enlarged copy of each.
class Sheets {
 public:
  Sheets(Size window, SheetOptions options) : window_(window), options_(options) {}

  /// Adds rounds of these backgrounds until the new sheets have `windowBudget` windows. With `showAll`, each
  /// background is added unchanged even past the budget. Returns how many backgrounds were added unchanged.
  size_t add(const ImageStore& store, const std::vector<size_t>& backgrounds, uint64_t windowBudget,
             const Random& random, bool showAll = false);

  Size window() const { return window_; }
  size_t count() const { return sheets_.size(); }
  Size sizeOf(size_t sheet) const { return sheets_[sheet].size; }
  /// How many windows the detector visits in all sheets before `sheet`.
  uint64_t windowsBefore(size_t sheet) const { return windowsBefore_[sheet]; }
  uint64_t windowCount(size_t sheet) const { return windowsBefore_[sheet + 1] - windowsBefore_[sheet]; }
  /// The sheet that holds a window, given the window's number counted through all sheets.
  size_t sheetWith(uint64_t window) const;

  /// Whether a window of sheet `number` is far enough from every labelled object to be a negative.
  bool isBackground(size_t number, Rect window) const;

  /// Safe to call from several threads.
  Image render(size_t number) const;

 private:
  struct Piece {
    size_t background = 0;
    cv::Point corner;
  };
  struct Sheet {
    const ImageStore* store = nullptr;
    std::vector<Piece> pieces;
    Size size;                ///< after turning
    std::optional<int> flip;  ///< nothing for a random warp
    Random random;
  };

  std::vector<Sheet> pack(const ImageStore& store, const std::vector<size_t>& backgrounds,
                          std::optional<int> flip, const Random& random) const;

  Size window_;
  SheetOptions options_;
  std::vector<Sheet> sheets_;
  std::vector<uint64_t> windowsBefore_{0};
};

enum class Keep : uint8_t { all, negatives };

/// Cuts out `count` random windows, uniformly among those that the detector visits in the sheets from `first`
/// up to `end`. With `Keep::negatives`, windows on objects are then dropped. Runs on all threads.
WindowSet sampleWindows(const Sheets& sheets, size_t first, size_t end, size_t count, const Random& stream,
                        Keep keep);

}  // namespace cascade
