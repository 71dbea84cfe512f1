// Only this file knows where the checkout is, so a compiler's cache serves all others in any checkout.

#include <filesystem>

namespace cascade::test {

std::filesystem::path sourceFolder() { return CASCADE_SOURCE_DIR; }

}  // namespace cascade::test
