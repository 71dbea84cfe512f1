#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace cascade {

/// A failure whose message is meant for the user.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Input past one of the stated limits.
class PastLimit : public Error {
 public:
  using Error::Error;
};

/// A flag, or a combination of flags, that cannot be used.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The work was done, and its result is not good enough.
class GateFailure : public Error {
 public:
  using Error::Error;
};

/// Where the library's arguments are a program's options.
template <class Work>
auto blamingOptions(const Work& work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    throw UsageError("{}", error.what());
  }
}

}  // namespace cascade
