#pragma once

#include <span>
#include <variant>
#include <vector>

#include "features/network/crop_tasks.hpp"
#include "features/network/learning_tasks.hpp"
#include "features/network/network_engine.hpp"

namespace cascade {

using Task = std::variant<Product, Transpose, ColumnMoments, CutCrops, Relight, Standardise, LossGradient,
                          FoldPatches, SumGroups, Momentum, EvenColumns, Descend, AdamStep>;

/// Steps that follow each other. The tasks of one step do not depend on each other.
using Lane = std::vector<std::vector<Task>>;

/// Phases that follow each other, each of lanes that do not depend on each other. A CPU gives each lane to a
/// thread. A GPU launches the same step of all lanes together.
struct TaskPlan {
  std::vector<std::vector<Lane>> phases;
};

template <class T>
T* allocateOn(NetworkEngine& engine, size_t count) {
  return static_cast<T*>(engine.allocate(count * sizeof(T)));
}

template <class T>
const T* copiedTo(NetworkEngine& engine, const std::vector<T>& items) {
  T* copy = allocateOn<T>(engine, items.size());
  engine.upload(copy, items.data(), items.size() * sizeof(T));
  return copy;
}

}  // namespace cascade
