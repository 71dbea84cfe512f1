#pragma once

#include <optional>
#include <vector>

#include "samples/augmentation/sheet_looks.hpp"
#include "samples/windows/detection_plan.hpp"
#include "samples/windows/image_store.hpp"
#include "samples/windows/random.hpp"

namespace cascade {

/// Backgrounds as pictures to run the detector on. They come in rounds, each in an order of its own. A round
/// has every background in the next of its flips, while those last, and once more turned and enlarged at
/// random. Small backgrounds lie side by side on one sheet, which also gives them large windows.
class Sheets {
 public:
  Sheets(Size window, SheetLooks looks) : window_(window), looks_(looks) {}

  /// Adds rounds of these backgrounds until `windowBudget` more windows are there. With `showAll`, each
  /// is there as it is, whatever the budget. Returns how many of them that holds for.
  size_t add(const ImageStore& store, const std::vector<size_t>& backgrounds, uint64_t windowBudget,
             const Random& random, bool showAll = false);

  Size window() const { return window_; }
  size_t count() const { return sheets_.size(); }
  Size sizeOf(size_t sheet) const { return sheets_[sheet].size; }
  /// How many windows the detector's plan has for the sheets before that one.
  uint64_t windowsBefore(size_t sheet) const { return windowsBefore_[sheet]; }
  uint64_t windowCount(size_t sheet) const { return windowsBefore_[sheet + 1] - windowsBefore_[sheet]; }
  /// The sheet that has the window of that number, among those of all sheets.
  size_t sheetWith(uint64_t window) const;

  /// Whether a window of that sheet is far enough from every labelled object to be a negative.
  bool isBackground(size_t number, Rect window) const;

  /// Safe to call from several threads.
  Image draw(size_t number) const;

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
  SheetLooks looks_;
  std::vector<Sheet> sheets_;
  std::vector<uint64_t> windowsBefore_{0};
};

}  // namespace cascade
