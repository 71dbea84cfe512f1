#include "trainer/report/sections.hpp"

namespace cascade {
namespace {

/// With more, a table of all pairs is too wide to read.
constexpr size_t mostTabledClasses = 12;

/// The commonest mistakes, a row for each.
std::vector<TableRow> listOfConfusions(const Confusions& counts, const TableRow& truths,
                                       const TableRow& answers) {
  std::multimap<size_t, TableRow, std::greater<>> mistakes;
  for (size_t truth = 0; truth < counts.size(); ++truth) {
    for (size_t answer = 0; answer < counts.size(); ++answer) {
      if (const size_t count = counts[truth][answer]; truth != answer && count > 0)
        mistakes.emplace(count, TableRow{truths[truth], answers[answer], std::to_string(count)});
    }
  }
  constexpr size_t mostRows = 25;
  std::vector<TableRow> table{{"truth", "taken for", "count"}};
  for (const auto& [count, row] : mistakes) {
    if (table.size() <= mostRows) table.push_back(row);
  }
  return table;
}

}  // namespace

Section classSection(const Figures& figures) {
  Section section{
      "How good is each class?",
      {},
      {{"class", "objects", "recall", "precision", "false/image", "average precision", "COCO AP"}}};
  for (const ClassFigures& each : figures.classes) {
    const auto ofObjects = [&](double share) { return each.objects == 0 ? "-" : shareText(share); };
    section.table.push_back({each.label, std::to_string(each.objects), ofObjects(each.recall),
                             shareText(each.precision), rateText(each.falsePerImage),
                             ofObjects(each.averagePrecision), ofObjects(each.cocoAveragePrecision)});
  }
  section.table.push_back(
      {"mean", "", "", "", "", shareText(figures.averagePrecision), shareText(figures.cocoAveragePrecision)});
  return section;
}

Section confusionSection(const Figures& figures) {
  const char* title = "Which classes are confused?";
  TableRow truths;
  for (const ClassFigures& each : figures.classes) truths.push_back(each.label);
  TableRow answers = truths;
  truths.emplace_back("background");
  answers.emplace_back("missed");
  if (figures.classes.size() > mostTabledClasses)
    return {title,
            {"These are the commonest mistakes. The JSON has all pairs."},
            listOfConfusions(figures.confusions, truths, answers)};

  answers.insert(answers.begin(), "truth");
  Section section{
      title, {"Each row is a true class, and each column the label that its objects got."}, {answers}};
  for (size_t truth = 0; truth < truths.size(); ++truth) {
    TableRow& row = section.table.emplace_back(TableRow{truths[truth]});
    for (const size_t count : figures.confusions[truth]) row.push_back(std::to_string(count));
  }
  section.table.back().back() = "-";
  return section;
}

}  // namespace cascade
