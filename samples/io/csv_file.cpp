#include "samples/io/csv_file.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "features/base/text.hpp"

namespace cascade {
namespace {

struct CsvTable {
  std::vector<CsvRow> rows;
  CsvRow open;
};

void endCsvCell(void* text, size_t length, void* table) {
  static_cast<CsvTable*>(table)->open.cells.emplace_back(trimmed({static_cast<const char*>(text), length}));
}

void endCsvRow(int /*terminator*/, void* table) {
  auto& [rows, open] = *static_cast<CsvTable*>(table);
  if (!std::ranges::all_of(open.cells, &std::string::empty)) rows.push_back(open);
  open.cells.clear();
}

}  // namespace

std::vector<CsvRow> parseCsv(std::string_view text, char delimiter) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  // By default a tab is white space, even where it is the delimiter.
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  CsvTable table;
  // A line at a time, since the library does not count them.
  for (const std::string_view line : splitLines(text)) {
    ++table.open.line;
    for (const std::string_view piece : {line, std::string_view("\n")}) {
      if (csv_parse(&parser, piece.data(), piece.size(), endCsvCell, endCsvRow, &table) != piece.size())
        throw std::bad_alloc();
    }
  }
  csv_fini(&parser, endCsvCell, endCsvRow, &table);
  return table.rows;
}

}  // namespace cascade
