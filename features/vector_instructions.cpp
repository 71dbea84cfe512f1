#include "features/vector_instructions.hpp"

#include <hwy/targets.h>

namespace cascade {

std::string vectorInstructionsName() {
  const std::string name = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace cascade
