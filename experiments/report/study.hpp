// These functions lay out the tables and charts of a Study, for the terminal and the HTML report.
#pragma once

#include "experiments/compare/claims.hpp"
#include "experiments/report/result_tables.hpp"

namespace fedsched {

struct TitledTable {
  std::string title;
  Table table;
};

/// Returns a table of the claims beside our results, if there are claims, and then the study's figures for
/// each family or for all cases.
std::vector<TitledTable> study_tables(const Comparison& comparison);

struct PlotLine {
  std::string label;
  /// The policy's position, which picks the line's colour.
  std::size_t policy = 0;
  std::vector<std::pair<double, Interval>> points;
};

struct Plot {
  std::string title;
  std::string x;
  std::string y;
  std::vector<PlotLine> lines;
};

/// Returns a plot of each of the study's figures along its axis for each family, then each packing test's
/// curve, and then the learning curves.
std::vector<Plot> study_plots(const Comparison& comparison);

}  // namespace fedsched
