#pragma once

#include "gpu/interface/train_cascade.hpp"
#include "trainer/backend/runtime.hpp"
#include "trainer/training/options/field.hpp"

namespace cascade {

/// The one place where a device is chosen; nothing is started yet. `auto` takes the GPU with most free
/// memory, or the CPU when that cannot be used, and the description then says why; `cuda` throws instead. The
/// same holds later on, if the GPU's memory runs out.
Runtime openRuntime(const Context& context);

/// Its `device`, `threads`, `memory`, `gpu_memory` and `overwrite`.
Fields fieldsOf(Context& context);

}  // namespace cascade
