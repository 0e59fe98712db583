#include "traces/text/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {

namespace {

std::string plain_heading(std::string_view heading) {
  return join(split(lower_case(with_plain_spaces(heading)), " \t\r\n-_#"), "_");
}

/// Splits "Memory (GB)" into "memory" and "GB".
std::pair<std::string, std::string> name_and_unit(std::string_view written) {
  const std::string spaced = with_plain_spaces(written);
  const std::string_view heading = trim(spaced);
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

  for (const std::string_view cell : csv.cells()) headings_.push_back(lower_case(cell));
  const auto is_exact = [&](std::size_t column) {
    return !renamed.contains(std::string(name(column))) && std::ranges::count(headings_, name(column)) > 0;
  };
  for (std::size_t position = 0; position < width(); ++position) {
    const std::string& word = headings_[position];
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
      throw csv.error(fmt::format("--columns names an {}", unknown_word("column", theirs, headings_)));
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

std::optional<std::string> Header::absent_like(std::string_view heading) const {
  const std::vector<std::string> words = split(name_and_unit(heading).first, "_");
  for (std::size_t column = 0; column < known_.size(); ++column) {
    if (!has(column) && std::ranges::count(words, name(column).substr(0, name(column).find('_'))) > 0)
      return std::string(name(column));
  }
  return std::nullopt;
}

std::string Header::with_unit(std::size_t column) const {
  const std::string unit = lower_case(units_[column]);
  std::string text(cell(column));
  if (std::ranges::count(text, ':') == 1 && unit.ends_with("m:ss")) return "0:" + text;
  if (std::ranges::count(text, ':') == 1 && unit.ends_with("h:mm")) return text + ":00";
  // A unit without letters, such as 1-5, is only a remark.
  const bool has_letters = std::ranges::any_of(unit, [](char c) { return c >= 'a' && c <= 'z'; });
  if (!to_number(text) || !has_letters || unit == "cores" || unit == "count" || unit == "n") return text;
  if (unit.front() < 'a')
    throw InputError(
        fmt::format("has the unit {} in its heading; convert it to a plain one, such as s or GiB",
                    quote(units_[column])));
  return text + units_[column];
}

void Header::check_width() const {
  const Cells& cells = csv_.cells();
  if (has_width(cells, width())) return;
  throw csv_.error(
      fmt::format("the row {} has {} cells and the header has {}; give each column one cell, and "
                  "quote a cell that holds a comma",
                  quote(fmt::format("{}", fmt::join(cells, ","))), cells.size(), width()));
}

bool has_columns(const std::vector<Cells>& sample, const std::vector<std::string_view>& names) {
  return std::ranges::any_of(sample, [&](const Cells& row) {
    return std::ranges::all_of(names, [&](std::string_view name) {
      return std::ranges::any_of(row,
                                 [&](std::string_view cell) { return name_and_unit(cell).first == name; });
    });
  });
}

void check_order(const CsvReader& csv, std::span<const ExpectedHeading> headings) {
  const Cells& cells = csv.cells();
  for (const ExpectedHeading& heading : headings) {
    const std::size_t position = heading.position;
    const auto names_it = [&](std::string_view cell) {
      return lower_case(cell).find(heading.word) != std::string::npos;
    };
    const auto found = std::ranges::find_if(cells, names_it);
    if (found == cells.end() || position >= cells.size() || cells[position].empty() ||
        names_it(cells[position]))
      continue;
    throw csv.error(
        fmt::format("{} is column {}, and the published table has that as column {}; put the columns in the "
                    "published order",
                    quote(*found), found - cells.begin() + 1, position + 1));
  }
}

}  // namespace fedsched
