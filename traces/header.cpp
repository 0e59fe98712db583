#include "traces/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "common/text.hpp"

namespace fedsched {

Header::Header(const CsvReader& csv, std::vector<std::string_view> known)
    : csv_(csv), known_(std::move(known)), width_(csv.cells().size()), positions_(known_.size()) {
  for (std::size_t position = 0; position < width_; ++position) {
    const std::string word = lower_case(csv.cells()[position]);
    const auto column = static_cast<std::size_t>(std::ranges::find(known_, word) - known_.begin());
    if (column == known_.size()) {
      if (!word.empty()) unknown_.push_back(word);
    } else if (positions_[column]) {
      throw csv.error(fmt::format("the column {} stands twice; remove one", quote(word)));
    } else {
      positions_[column] = position;
    }
  }
}

void Header::check_width() const {
  const Cells& cells = csv_.cells();
  if (cells.size() >= width_ &&
      std::ranges::all_of(std::span(cells).subspan(width_), &std::string_view::empty))
    return;
  throw csv_.error(
      fmt::format("the row {} has {} cells and the header has {}; give each column one cell, and "
                  "quote a cell that holds a comma",
                  quote(fmt::format("{}", fmt::join(cells, ","))), cells.size(), width_));
}

bool has_columns(const std::vector<Cells>& sample, const std::vector<std::string_view>& names) {
  return !sample.empty() && std::ranges::all_of(names, [&](std::string_view name) {
    return std::ranges::any_of(sample[0], [&](std::string_view cell) { return lower_case(cell) == name; });
  });
}

}  // namespace fedsched
