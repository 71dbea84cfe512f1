#pragma once

// HTML and SVG are built as a tree, so the library escapes all text.

#include <fmt/format.h>

#include <pugixml.hpp>
#include <string>

namespace cascade {

class Markup {
 public:
  explicit Markup(pugi::xml_node node) : node_(node) {}

  /// Appends an element, and returns it.
  Markup add(const char* name, const std::string& text = "") {
    pugi::xml_node child = node_.append_child(name);
    if (!text.empty()) child.text() = text.c_str();
    return Markup(child);
  }

  template <class Value>
  Markup set(const char* attribute, const Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      return set(attribute, fmt::format("{:.1f}", value));
    } else {
      node_.append_attribute(attribute) = fmt::to_string(value).c_str();
      return *this;
    }
  }

 private:
  pugi::xml_node node_;
};

}  // namespace cascade
