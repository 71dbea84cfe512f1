#pragma once

// How the library speaks to its caller. Its texts name an option in backticks, as `min_size` for `minSize`.

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cascade {

enum class LogLevel : uint8_t { debug, info, warning };

struct Message {
  LogLevel level = LogLevel::info;
  std::string text;
};

/// The exception for whatever the user can mend.
class Failure : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    input,        ///< a file or a picture cannot be used
    usage,        ///< nor can an option, or a combination of options
    poorResult,   ///< the work was done, and the model is of no use
    interrupted,  ///< the stop token asked for it
  };

  using std::runtime_error::runtime_error;
  virtual Kind kind() const { return Kind::input; }
};

}  // namespace cascade
