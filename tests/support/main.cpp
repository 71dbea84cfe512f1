#define CATCH_CONFIG_RUNNER
#include <iostream>

#include "tests/support/catch.hpp"

// Catch2 returns the number of failures, which could be mistaken for the code of a skipped test.
int main(int argc, char** argv) try {
  return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
