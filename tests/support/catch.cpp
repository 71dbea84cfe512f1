#include "tests/support/catch.hpp"

#include <cstdlib>
#include <iostream>

#include "gpu/runtime/gpus.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade::test {

void skipTest(const std::string& reason) {
  constexpr int skippedCode = 77;
  std::cout << "skipped: " << reason << '\n' << std::flush;
  std::_Exit(skippedCode);
}

void requireGpuOrSkip() try { usableGpuBytes(0, {}); } catch (const NoGpu& error) {
  if (std::getenv("CASCADE_REQUIRE_GPU") != nullptr) throw;
  skipTest(error.what());
}

std::string errorOf(const std::function<void()>& work) try {
  work();
  return "";
} catch (const std::exception& error) {
  return withFlags(error.what());
}

std::string requireVariable(const char* name, const std::string& meaning) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') skipTest(name + (" does not name " + meaning));
  return value;
}

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace cascade::test
