#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cascade {

struct CsvRow {
  int line = 0;  ///< where it ends, from 1
  std::vector<std::string> cells;
};

/// The rows that are not blank, with their cells unquoted and trimmed.
std::vector<CsvRow> parseCsv(std::string_view text, char delimiter);

}  // namespace cascade
