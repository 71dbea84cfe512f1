#include "samples/io/plain_text.hpp"

#include <nlohmann/json.hpp>

namespace cascade {

std::string plainText(std::string_view text, std::string_view standIn) {
  using nlohmann::json;
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  const std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string plain;
  for (std::string_view rest = valid; !rest.empty();) {
    const bool wasReplaced = rest.starts_with(replacement);
    const bool isControl = static_cast<unsigned char>(rest.front()) < ' ' || rest.front() == '\x7F';
    plain += wasReplaced || isControl ? standIn : rest.substr(0, 1);
    rest.remove_prefix(wasReplaced ? replacement.size() : 1);
  }
  return plain;
}

}  // namespace cascade
