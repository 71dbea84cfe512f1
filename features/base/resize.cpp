#include "features/base/resize.hpp"

#include <vector>

namespace cascade {

void resizePart(ImageView source, Size level, Rect part, uint8_t* target) {
  const double stepX = resizeStep(source.size.width, level.width);
  const double stepY = resizeStep(source.size.height, level.height);
  std::vector<ResizeTap> columns(part.width);
  for (int x = 0; x < part.width; ++x) columns[x] = resizeTap(part.x + x, stepX, source.size.width);
  // Where the source columns lie close together, blending all of them at once is cheaper than picking.
  const int first = columns.front().first;
  const int span = columns.back().second() - first + 1;
  std::vector<uint16_t> blended(span <= 4 * part.width ? span + 1 : 0);
  std::vector<ResizeTap> rows(part.height);
  for (int y = 0; y < part.height; ++y) {
    rows[y] = resizeTap(part.y + y, stepY, source.size.height);
    // A window's rows are short and far apart, so the processor would wait for each in turn.
    for (const int row : {rows[y].first, rows[y].second()}) {
      __builtin_prefetch(source.row(row) + first);
      __builtin_prefetch(source.row(row) + first + span - 1);
    }
  }
  for (const ResizeTap row : rows) {
    if (blended.empty()) {
      for (const ResizeTap column : columns) *target++ = resizedPixel(source, column, row);
      continue;
    }
    blendRows(source, row, first, span, blended.data());
    for (const uint16_t* pixels = blended.data(); const ResizeTap column : columns) {
      *target++ =
          roundBlended(blend(pixels[column.first - first], pixels[column.first - first + 1], column.weight));
    }
  }
}

}  // namespace cascade
