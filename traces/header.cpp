#include "traces/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace fedsched {

namespace {

std::string plain_heading(std::string_view heading) { return join(split(lower_case(heading), " -_#"), "_"); }

/// "Memory (GB)" as "memory" and "GB".
std::pair<std::string, std::string> name_and_unit(std::string_view heading) {
  const std::size_t open = heading.find_last_of("([");
  if (open == std::string_view::npos || (!heading.ends_with(')') && !heading.ends_with(']')))
    return {plain_heading(heading), {}};
  return {plain_heading(heading.substr(0, open)),
          std::string(trim(heading.substr(open + 1, heading.size() - open - 2)))};
}

}  // namespace

Header::Header(CsvReader& csv, std::vector<std::string_view> known, const ColumnNames& renamed)
    : csv_(csv), known_(std::move(known)), units_(known_.size()), positions_(known_.size()) {
  const auto is_heading = [&](std::string_view cell) {
    return identify(cell, renamed).first < known_.size();
  };
  const auto is_header_row = [&](const Cells& cells) {
    return std::ranges::count_if(cells, is_heading) >= 2;
  };
  const bool has_one = std::ranges::any_of(csv.sample(), is_header_row);
  do {
    if (!csv.next()) throw InputError(csv.file() + ": the file is empty");
  } while (has_one && !is_header_row(csv.cells()));

  width_ = csv.cells().size();
  const auto is_exact = [&](std::size_t column) {
    return !renamed.contains(std::string(name(column))) &&
           std::ranges::any_of(csv.cells(),
                               [&](std::string_view cell) { return lower_case(cell) == name(column); });
  };
  for (std::size_t position = 0; position < width_; ++position) {
    const std::string word = lower_case(csv.cells()[position]);
    const auto [column, unit] = identify(csv.cells()[position], renamed);
    if (column == known_.size() || (word != name(column) && is_exact(column))) {
      if (!word.empty()) unknown_.push_back(word);
    } else if (positions_[column]) {
      throw csv.error(fmt::format("the column {} stands twice; remove one", quote(name(column))));
    } else {
      positions_[column] = position;
      units_[column] = unit;
    }
  }
  for (const auto& [ours, theirs] : renamed) {
    const auto column = static_cast<std::size_t>(std::ranges::find(known_, ours) - known_.begin());
    if (column == known_.size())
      throw InputError("--columns: " + unknown_word("column", ours, {known_.begin(), known_.end()}));
    if (!has(column))
      throw csv.error(fmt::format("--columns names an {}", unknown_word("column", theirs, unknown_)));
  }
}

std::pair<std::size_t, std::string> Header::identify(std::string_view heading,
                                                     const ColumnNames& renamed) const {
  auto [word, unit] = name_and_unit(heading);
  bool is_taken = renamed.contains(word);
  for (const auto& [ours, theirs] : renamed) {
    const std::size_t mark =
        plain_heading(theirs) == plain_heading(heading) ? theirs.size() : theirs.rfind(':');
    const std::string meant = plain_heading(theirs.substr(0, mark));
    if (meant != plain_heading(heading) && meant != word) continue;
    if (mark < theirs.size()) unit = theirs.substr(mark + 1);
    word = ours;
    is_taken = false;
    break;
  }
  return {
      is_taken ? known_.size() : static_cast<std::size_t>(std::ranges::find(known_, word) - known_.begin()),
      unit};
}

void Header::expect_numbers(std::size_t column) {
  if (const std::optional<std::size_t>& at = positions_[column])
    csv_.expect_numbers(*at, std::string(name(column)));
}

std::string Header::with_unit(std::size_t column) const {
  const std::string& unit = units_[column];
  const bool counts = lower_case(unit) == "cores" || lower_case(unit) == "count";
  return std::string(cell(column)) + (to_number(cell(column)) && !counts ? unit : "");
}

void Header::check_width() const {
  const Cells& cells = csv_.cells();
  if (has_width(cells, width_)) return;
  throw csv_.error(
      fmt::format("the row {} has {} cells and the header has {}; give each column one cell, and "
                  "quote a cell that holds a comma",
                  quote(fmt::format("{}", fmt::join(cells, ","))), cells.size(), width_));
}

bool has_columns(const std::vector<Cells>& sample, const std::vector<std::string_view>& names) {
  return std::ranges::any_of(sample, [&](const Cells& row) {
    return std::ranges::all_of(names, [&](std::string_view name) {
      return std::ranges::any_of(row,
                                 [&](std::string_view cell) { return name_and_unit(cell).first == name; });
    });
  });
}

}  // namespace fedsched
