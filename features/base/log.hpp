#pragma once

#include <fmt/format.h>

#include <functional>

#include "features/base/diagnostics.hpp"

namespace cascade {

/// Sends messages to whoever called the library. Without a sink it drops them. Any thread may use it.
struct Log {
  std::function<void(const Message&)> sink = {};

  template <class... Args>
  void at(LogLevel level, fmt::format_string<Args...> format, Args&&... args) const {
    if (sink) sink({level, fmt::format(format, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void info(fmt::format_string<Args...> format, Args&&... args) const {
    at(LogLevel::info, format, std::forward<Args>(args)...);
  }
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) const {
    at(LogLevel::warning, format, std::forward<Args>(args)...);
  }
};

}  // namespace cascade
