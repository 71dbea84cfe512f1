#pragma once
#include <cstdlib>
#define TUNED(name, value)                             \
  ([&] {                                               \
    static const char* text = std::getenv("T_" #name); \
    return text ? std::atof(text) : double(value);     \
  }())
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
struct Ticks { std::map<std::string, std::pair<double, int>> all; std::chrono::steady_clock::time_point last; int n = 0;
 ~Ticks() { for (auto& [k, v] : all) fprintf(stderr, "%s %.0f; ", k.c_str(), v.first / (n - 60)); if (n) fprintf(stderr, "\n"); } };
inline Ticks ticks;
inline void tick(const char* name) { if (!TUNED(TICK, 0)) return; auto now = std::chrono::steady_clock::now();
 if (!name) ++ticks.n; else if (ticks.n > 60) ticks.all[name].first += std::chrono::duration<double, std::micro>(now - ticks.last).count(); ticks.last = std::chrono::steady_clock::now(); }
