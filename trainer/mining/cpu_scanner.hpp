#pragma once

#include <memory>

#include "trainer/mining/scanner.hpp"

namespace cascade {

std::unique_ptr<Scanner> makeCpuScanner();

}  // namespace cascade
