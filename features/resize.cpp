#include "features/resize.hpp"

#include <vector>

namespace cascade {

void resizePart(ImageView source, Size level, Rect part, uint8_t* target) {
  const double stepX = resizeStep(source.size.width, level.width);
  const double stepY = resizeStep(source.size.height, level.height);
  std::vector<ResizeTap> columns(part.width);
  for (int x = 0; x < part.width; ++x) columns[x] = resizeTap(part.x + x, stepX, source.size.width);
  for (int y = 0; y < part.height; ++y) {
    const ResizeTap row = resizeTap(part.y + y, stepY, source.size.height);
    for (const ResizeTap column : columns) *target++ = resizedPixel(source, column, row);
  }
}

}  // namespace cascade
