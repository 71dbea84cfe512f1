// CSV with a row for each box, such as TensorFlow's filename,width,height,class,xmin,ymin,xmax,ymax.

#include "samples/formats/folder_words.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/result_listing.hpp"
#include "samples/io/csv_file.hpp"

namespace cascade {
namespace {

/// Which cell of a row holds what.
struct BoxColumns {
  using Column = std::optional<size_t>;

  char delimiter = ',';
  int headLine = 0;
  Column name, label, score, split, imageWidth, imageHeight;
  std::array<Column, 4> box;
  bool hasCorners = true;  ///< or else one corner and a size

  BoxColumns(const CsvRow& head, char separator, bool ofResults) : delimiter(separator), headLine(head.line) {
    std::vector<std::string> keys;
    for (const std::string& cell : head.cells) {
      std::erase_if(keys.emplace_back(lowerCase(cell)),
                    [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
    }
    const auto find = [&](std::string_view spellings) -> Column {
      for (const std::string_view spelling : splitWords(spellings)) {
        if (const auto key = std::ranges::find(keys, spelling); key != keys.end()) return key - keys.begin();
      }
      return std::nullopt;
    };
    name = find("filename file imagename imagepath filepath path image img imageid frame");
    label = find("classname labelname class label categoryname category name type species tag cls");
    for (size_t column = 0; !label && column < keys.size(); ++column) {
      const auto holds = [&](std::string_view part) { return keys[column].find(part) != std::string::npos; };
      if (column != name && (holds("class") || holds("label") || holds("categ"))) label = column;
    }
    score = find("score confidence conf probability prob");
    split = find("split subset set");
    imageWidth = find("imagewidth width");
    imageHeight = find("imageheight height");
    box = {find("xmin x1 left"), find("ymin y1 top"), find("xmax x2 right"), find("ymax y2 bottom")};
    // With x3, the first two corners are not opposite.
    if (find("x3")) box = {};
    if (isWhole()) return;
    // A bare x and y may be a corner or the centre, so they are left to the error for unknown files.
    hasCorners = false;
    box = {find("bboxx"), find("bboxy"), find("bboxwidth"), find("bboxheight")};
    // These five names together are those of detect-objects.
    if (!isWhole() && ofResults && find("image")) box = {find("x"), find("y"), find("width"), find("height")};
  }

  bool isWhole() const { return name && std::ranges::all_of(box, &Column::has_value); }
};

std::optional<BoxColumns> boxColumnsOf(Document& document, bool ofResults = false) {
  constexpr size_t mostTitleRows = 10;
  const std::vector<TextLine>& lines = document.firstLines();
  for (const TextLine& line : std::span(lines).first(std::min(lines.size(), mostTitleRows))) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (std::ranges::count(line.text, delimiter) < 4) continue;
      // From the file's own start, since trimming a line would drop its empty cells.
      for (const CsvRow& row : parseCsv(splitLines(document.start())[line.number - 1], delimiter)) {
        if (const BoxColumns columns({line.number, row.cells}, delimiter, ofResults); columns.isWhole())
          return columns;
      }
    }
  }
  return std::nullopt;
}

/// One row, read by the names of its columns.
struct BoxRow {
  const BoxColumns& columns;
  const CsvRow& row;
  std::string origin;

  std::string text(BoxColumns::Column column) const {
    return column && *column < row.cells.size() ? row.cells[*column] : "";
  }

  double number(BoxColumns::Column column) const {
    std::string word = text(column);
    // Spreadsheets that separate by semicolons write decimal commas.
    if (columns.delimiter != ',') std::ranges::replace(word, ',', '.');
    if (const std::optional<double> value = numberIn(word)) return *value;
    throw Error("{}: \"{}\" in column {} is not a number", origin, shortened(text(column)),
                column.value_or(0) + 1);
  }

  int side(BoxColumns::Column column) const {
    return text(column).empty() ? 0 : static_cast<int>(std::clamp<double>(number(column), 0, INT32_MAX));
  }

  bool hasBox() const {
    return std::ranges::any_of(columns.box, [&](BoxColumns::Column column) { return !text(column).empty(); });
  }

  cv::Rect2d box() const {
    const cv::Point2d first{number(columns.box[0]), number(columns.box[1])};
    const cv::Point2d second{number(columns.box[2]), number(columns.box[3])};
    return {first, columns.hasCorners ? second : first + second};
  }
};

void forEachBoxRow(Document& document, const BoxColumns& columns,
                   const std::function<void(const BoxRow&)>& read) {
  std::vector<std::string> head;
  for (const CsvRow& cells : parseCsv(readText(document.path()), columns.delimiter)) {
    if (cells.line <= columns.headLine) head = cells.cells;
    // Tables that were joined with cat repeat their head.
    if (cells.cells == head || cells.cells[0].starts_with("# ")) continue;
    const BoxRow row{columns, cells, document.originOf({cells.line, ""})};
    const auto beyondHead = std::span(cells.cells).subspan(std::min(head.size(), cells.cells.size()));
    if (!std::ranges::all_of(beyondHead, &std::string::empty))
      throw Error("{}: the row has {} cells, and the head {}", row.origin, cells.cells.size(), head.size());
    if (row.text(columns.name).empty()) throw Error("{}: the row names no picture", row.origin);
    read(row);
  }
}

/// Some tables give shares of the picture, and then no box reaches past its first pixel.
void markShares(std::span<Description> pictures) {
  for (const Description& picture : pictures) {
    for (const Annotation& object : picture.entry.objects) {
      if (std::max(object.box.br().x, object.box.br().y) >= 2) return;
    }
  }
  for (Description& picture : pictures) {
    for (Annotation& object : picture.entry.objects) object.relative = true;
  }
}

}  // namespace

bool isBoxTable(Document& document, const FileTree& /*tree*/) { return boxColumnsOf(document).has_value(); }

void readBoxTable(Document& document, Reading& reading) {
  const std::optional<BoxColumns> columns = boxColumnsOf(document);
  if (!columns) return;
  const size_t before = reading.found.size();
  std::map<std::string, size_t> placeOf;
  forEachBoxRow(document, *columns, [&](const BoxRow& row) {
    const std::string name = row.text(columns->name);
    const auto [place, isNew] = placeOf.emplace(name, reading.found.size());
    if (isNew) reading.addNamed(name, document, row.origin);
    ImageEntry& entry = reading.found[place->second].entry;
    const Size size{row.side(columns->imageWidth), row.side(columns->imageHeight)};
    // In some tables, the width and the height are the box's.
    if (!row.hasBox() ||
        std::abs(row.box().width - size.width) + std::abs(row.box().height - size.height) > 2)
      entry.statedSize = size;
    entry.splits |= splitsNamedBy(row.text(columns->split));
    if (row.hasBox()) entry.objects.push_back({row.box(), row.origin, row.text(columns->label)});
  });
  markShares(std::span(reading.found).subspan(before));
}

bool listTableResults(Document& document, ResultListing& listing) {
  const std::optional<BoxColumns> columns = boxColumnsOf(document, true);
  if (!columns) return false;
  if (!columns->score)
    throw Error("{} has no column named score or confidence, so its boxes cannot be ranked",
                document.path().string());
  listing.form = "CSV";
  forEachBoxRow(document, *columns, [&](const BoxRow& row) {
    NamedPicture& picture = listing.picture(row.text(columns->name), row.origin);
    std::string label = row.text(columns->label);
    // detect-objects guards a label that a spreadsheet would take for a formula.
    if (label.starts_with('\'') && label.find_first_of("=+-@ \t\r\n") == 1) label.erase(0, 1);
    if (row.hasBox()) listing.add(picture, {row.box(), false, row.number(columns->score)}, label, row.origin);
  });
  return true;
}

}  // namespace cascade
