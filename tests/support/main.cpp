#define CATCH_CONFIG_RUNNER
#include <cstdlib>
#include <iostream>

#include "tests/support/catch.hpp"

namespace cascade::test {

void skipTest(const std::string& reason) {
  constexpr int skippedCode = 77;
  std::cout << "skipped: " << reason << '\n' << std::flush;
  std::_Exit(skippedCode);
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

// Catch2 returns the number of failures, which could be mistaken for the code of a skipped test.
int main(int argc, char** argv) try {
  return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
