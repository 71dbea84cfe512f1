#pragma once
#include <cstdlib>
#define TUNED(name, value)                             \
  ([&] {                                               \
    static const char* text = std::getenv("T_" #name); \
    return text ? std::atof(text) : double(value);     \
  }())
