#pragma once

#include <fmt/format.h>

#include <utility>

#include "features/base/diagnostics.hpp"

namespace cascade {

/// A Failure with a formatted message.
class Error : public Failure {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : Failure(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Input past one of the stated limits.
class PastLimit : public Error {
 public:
  using Error::Error;
};

class UsageError : public Error {
 public:
  using Error::Error;
  Kind kind() const override { return Kind::usage; }
};

/// The work was done, and its result is not good enough.
class GateFailure : public Error {
 public:
  using Error::Error;
  Kind kind() const override { return Kind::poorResult; }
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
