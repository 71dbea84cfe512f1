#include "apps/common/config_file.hpp"

#include "apps/common/option_words.hpp"
#include "features/base/errors.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

/// Without its quotes, or a comment after it.
std::string_view valueIn(std::string_view rest) {
  rest = trimmed(rest);
  if (rest.starts_with('=') || rest.starts_with(':')) rest = trimmed(rest.substr(1));
  if (!rest.starts_with('"') && !rest.starts_with('\'')) {
    return rest.starts_with('#') ? "" : trimmed(rest.substr(0, std::min(rest.find(" #"), rest.find("\t#"))));
  }
  const size_t close = rest.find(rest.front(), 1);
  if (close == std::string_view::npos) throw UsageError("a quote is not closed");
  const std::string_view after = trimmed(rest.substr(close + 1));
  if (!after.empty() && !after.starts_with('#')) throw UsageError("\"{}\" follows the quoted value", after);
  return rest.substr(1, close - 1);
}

std::string wordOf(const CLI::App& app, std::string_view line) {
  const std::string_view name = line.substr(0, line.find_first_of("=: \t"));
  const CLI::Option* option = findOption(app, name);
  if (option == nullptr) throw UsageError("there is no option {}{}", name, hintAtOption(app, name));
  if (spelling(*option) == "--config") throw UsageError("one file of options cannot name another");
  std::string value(valueIn(line.substr(name.size())));
  if (value.empty()) value = option->get_default_str();
  if (value.empty() && takesValue(*option)) throw UsageError("{} needs a value", name);
  return fmt::format("--{}{}{}", option->get_lnames().front(), value.empty() ? "" : "=", value);
}

}  // namespace

void applyConfigFile(CLI::App& app, const std::filesystem::path& path) {
  WordApplier applier(app);
  for (const auto& [number, text] : readTextLines(path)) {
    try {
      applier.apply(wordOf(app, text));
    } catch (const UsageError& error) {
      throw UsageError("{}, line {}: {}", path.string(), number, error.what());
    }
  }
}

}  // namespace cascade
