#include "trainer/report/reports.hpp"

#include <fmt/ranges.h>

#include "trainer/report/sections.hpp"

namespace cascade {
namespace {

std::string sectionText(const Section& section) {
  std::string text = fmt::format("{}\n", section.title);
  for (const std::string& paragraph : section.paragraphs) text += fmt::format("  {}\n", paragraph);
  std::map<size_t, size_t> widths;
  for (const TableRow& row : section.table) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (size_t number = 0; const TableRow& row : section.table) {
    text +=
        fmt::format("{} {:<{}}", number > 0 && number == section.markedRow ? '*' : ' ', row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
    ++number;
  }
  return text;
}

void addSectionTexts(const std::vector<Section>& sections, std::vector<std::string>& parts) {
  std::ranges::transform(sections, std::back_inserter(parts), sectionText);
}

}  // namespace

std::string textReport(const ValidationResults& validation, const CheckResults& checks) {
  std::vector<std::string> parts;
  addSectionTexts(overviewSections(validation), parts);
  if (checks.leakage) parts.push_back(sectionText(leakageSection(validation, *checks.leakage)));
  for (size_t number = 0; const ModelFigures& figures : validation.models) {
    parts.push_back(fmt::format("===== {} =====\n", figures.contender.name));
    addSectionTexts(modelSections(validation, figures), parts);
    addSectionTexts(checkSections(validation, checks, number++), parts);
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string checksText(const ValidationResults& validation, const CheckResults& checks) {
  std::vector<std::string> parts;
  addSectionTexts(checkSections(validation, checks, 0), parts);
  if (checks.leakage) parts.push_back(sectionText(leakageSection(validation, *checks.leakage)));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace cascade
