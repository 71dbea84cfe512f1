#pragma once

// A validation in words and tables, which the terminal and the HTML report both show.

#include "trainer/checks/checks.hpp"
#include "trainer/validation/validation.hpp"

namespace cascade {

using TableRow = std::vector<std::string>;

struct Section {
  std::string title;
  std::vector<std::string> paragraphs;
  std::vector<TableRow> table = {};  ///< the header first
  size_t markedRow = 0;              ///< the recommended one, if above 0
};

std::string shareText(double value);
std::string rateText(double value);

/// The set, each model's main figures, and the comparisons.
std::vector<Section> overviewSections(const ValidationResults& validation);
std::vector<Section> modelSections(const ValidationResults& validation, const ModelFigures& figures);

Section classSection(const Figures& figures);
Section confusionSection(const Figures& figures);

Section leakageSection(const ValidationResults& validation, const Leakage& leakage);

/// Those of the checks that concern one model.
std::vector<Section> checkSections(const ValidationResults& validation, const CheckResults& checks,
                                   size_t model);

}  // namespace cascade
