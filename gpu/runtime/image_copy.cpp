#include "gpu/runtime/image_copy.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstring>

namespace cascade {

void copyOnAllCores(std::span<const ImageCopy> copies) {
  const auto copyImage = [&](size_t i) {
    const ImageCopy& copy = copies[i];
    const size_t rowBytes = copy.rowBytes();
    constexpr size_t bytesOfATask = 128 << 10;
    const tbb::blocked_range<int> rows(0, copy.source.rows, bytesOfATask / rowBytes + 1);
    const auto copyRows = [&](const tbb::blocked_range<int>& some) {
      for (int y = some.begin(); y < some.end(); ++y)
        std::memcpy(copy.target.data + y * copy.target.step, copy.source.ptr(y), rowBytes);
    };
    rows.is_divisible() ? tbb::parallel_for(rows, copyRows) : copyRows(rows);
  };
  // Isolated, or the caller would start other work while the GPU waits for it.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, copies.size(), copyImage); });
}

}  // namespace cascade
